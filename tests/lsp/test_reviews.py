def test_extension_points_and_unused_code_follow_edits(start):
    editor = start("--- glazes.py\nclass Glaze:\n    def apply(self): ...\n")
    (point,) = editor.request("seamline/extensionPoints", {})["points"]
    assert (point["name"], point["location"]["uri"]) == ("Glaze", editor.uri("glazes.py"))
    assert [one["name"] for one in editor.request("seamline/unused", {})["declarations"]] == ["Glaze"]
    editor.replace("glazes.py", "...\n", "...\nGlaze().apply()\n")
    answer = editor.request("seamline/unused", {})
    assert (answer["declarations"], answer["unresolvedRequests"], answer["approximate"]) == ([], 0, True)


def test_gaps_and_requests_follow_edits(start):
    server = '--- main.py\nfrom flask import Flask\napp = Flask("a")\n@app.get("/api/pots")\ndef pots(): ...\n'
    editor = start(server + '--- web.ts\nfetch("/api/vases")\n')
    (gap,) = editor.request("seamline/doctor", {})["gaps"]
    assert (gap["code"], gap["location"]["uri"]) == ("unresolved-requests", editor.uri("web.ts"))
    assert [row["url"] for row in editor.request("seamline/requests", {"unresolved": True})["requests"]] == [
        "/api/vases"
    ]
    editor.replace("web.ts", "vases", "pots")
    assert editor.request("seamline/doctor", {})["gaps"] == []
    assert [row["status"] for row in editor.request("seamline/requests", {})["requests"]] == ["exact"]
