"""Installs the pinned reference servers into a folder, and reads back the versions that are there."""

import json
import subprocess
import venv
from pathlib import Path

from oracle.references.catalog import OracleError

NPM = {"pyright": "1.1.414", "typescript": "5.9.3", "typescript-language-server": "5.1.3"}
JDTLS = "1.57"


def npm_package(tools: Path, name: str) -> Path:
    prefix = tools / "node"
    package = prefix / "node_modules" / name
    if not package.is_dir():
        _install("npm", "install", "--prefix", prefix, "--ignore-scripts", "--save-exact", f"{name}@{NPM[name]}")
    version = json.loads((package / "package.json").read_bytes())["version"]
    if version != NPM[name]:
        raise OracleError(f"{package} holds version {version}, not {NPM[name]}")
    return package


def jdtls_prefix(tools: Path) -> Path:
    prefix = tools / "jdtls"
    if not prefix.is_dir():
        _install("micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", f"jdtls={JDTLS}")
    version = conda_version(prefix, "jdtls")
    if not f"{version}.".startswith(f"{JDTLS}."):
        raise OracleError(f"{prefix} holds jdtls {version}, not {JDTLS}")
    return prefix


def conda_version(prefix: Path, name: str) -> str:
    for record in prefix.glob(f"conda-meta/{name}-[0-9]*.json"):
        return str(json.loads(record.read_bytes())["version"])
    raise OracleError(f"{name} is not installed in {prefix}")


def bare_python(tools: Path) -> Path:
    """A folder whose `python` has no packages, so that pyright's answers do not depend on the machine's."""
    if not (tools / "python").is_dir():
        venv.create(tools / "python", symlinks=True)
    return tools / "python" / "bin"


def _install(*command: str | Path) -> None:
    try:
        subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise OracleError(f"cannot install {command[-1]} with {command[0]}: {error}") from error
