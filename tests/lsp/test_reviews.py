def test_extension_points_and_unused_code_follow_edits(start):
    editor = start("--- glazes.py\nclass Glaze:\n    def apply(self): ...\n")
    (point,) = editor.request("seamline/extensionPoints", {})["points"]
    assert (point["name"], point["location"]["uri"]) == ("Glaze", editor.uri("glazes.py"))
    assert [one["name"] for one in editor.request("seamline/unused", {})["declarations"]] == ["Glaze"]
    editor.replace("glazes.py", "...\n", "...\nGlaze().apply()\n")
    answer = editor.request("seamline/unused", {})
    assert (answer["declarations"], answer["unresolvedRequests"], answer["approximate"]) == ([], 0, True)
