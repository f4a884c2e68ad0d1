import hashlib
import io
import subprocess
import tarfile

import pytest

from oracle.crossstack.corpus import APPLICATIONS, Application, BenchmarkError, Pin
from oracle.crossstack.layout import lay_out, unpack


def commit(clone, files):
    for name, content in files.items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_bytes(content)
    git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.autocrlf=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Change"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    return Pin(github=f"ours/{clone.name}", commit=subprocess.check_output([*git, "rev-parse", "@"], text=True).strip())


def test_each_folder_is_its_pinned_commit_or_nothing_is_written(tmp_path, monkeypatch):
    web, server, corpus = tmp_path / "web", tmp_path / "server", tmp_path / "corpus"
    pins = {"web": commit(web, {"src/é x.ts": b"old\r\n", "empty": b""}), "api": commit(server, {"app.py": b"app"})}
    commit(web, {"src/é x.ts": b"new", "later.ts": b""})
    monkeypatch.setitem(APPLICATIONS, "pair", Application("ours", pins))
    with pytest.raises(BenchmarkError, match="a clone of ours/server"):
        lay_out(corpus, "pair", [web])
    assert not list(corpus.iterdir())
    root = lay_out(corpus, "pair", [server, web])
    files = {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}
    assert files == {"web/src/é x.ts": b"old\r\n", "web/empty": b"", "api/app.py": b"app"}


def test_a_distribution_is_unpacked_only_with_its_pinned_digest(tmp_path):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("shop-1.0/src/app.py"))
    with pytest.raises(BenchmarkError, match="pinned sha256"):
        unpack(archive.getvalue(), Pin(pypi="shop", sha256="0"), tmp_path)
    assert not list(tmp_path.iterdir())
    unpack(archive.getvalue(), Pin(pypi="shop", sha256=hashlib.sha256(archive.getvalue()).hexdigest()), tmp_path)
    assert (tmp_path / "src/app.py").is_file()
