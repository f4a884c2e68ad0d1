SERVER = 'from fastapi import FastAPI\napp = FastAPI()\n@app.get("/kilns")\ndef every(): ...\n'
CLIENT = b'\xef\xbb\xbfexport const every = () => fetch("/kilns")\r\n// caf\xe9'


def test_it_prints_a_diff_and_writes_only_when_told(seamline, tmp_path):
    (tmp_path / "main.py").write_text(SERVER)
    (tmp_path / "api.ts").write_bytes(CLIENT)
    shown = seamline("rename", "main.py:3:13", "ovens", cwd=tmp_path, errors="replace")
    assert '-@app.get("/kilns")\n+@app.get("/ovens")\n' in shown.stdout
    assert "GET /kilns → /ovens" in shown.stderr
    assert (tmp_path / "api.ts").read_bytes() == CLIENT

    seamline("rename", "main.py:3:13", "ovens", "--write", cwd=tmp_path)
    assert (tmp_path / "api.ts").read_bytes() == CLIENT.replace(b"kilns", b"ovens")
    assert "no static segment" in seamline("rename", "main.py:4:6", "all", cwd=tmp_path, exits=1).stderr
