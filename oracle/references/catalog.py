"""The projects that are measured, and where their sources come from."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

HERE = Path(__file__).parent
SUFFIXES = {"python": (".py",), "java": (".java",), "typescript": (".ts", ".tsx")}


class OracleError(Exception):
    """A reason why answers cannot be captured or trusted."""


@dataclass(frozen=True)
class Own:
    """A small project in this repository."""

    folder: str

    def __str__(self) -> str:
        return f"projects/{self.folder}"


@dataclass(frozen=True)
class Wheel:
    name: str
    version: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"

    def unpack(self, cache: Path) -> Path:
        """Download once, without dependencies. A wheel is only unzipped, so none of its code runs."""
        folder = cache / f"{self.name}-{self.version}"
        if folder.is_dir():
            return folder
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--dest", scratch]
            download = subprocess.run([*pip, str(self)], capture_output=True, text=True)
            if download.returncode:
                raise OracleError(f"pip could not download {self}:\n{download.stderr}")
            (wheel,) = Path(scratch).glob("*.whl")
            if hashlib.sha256(wheel.read_bytes()).hexdigest() != self.sha256:
                raise OracleError(f"{wheel.name} does not have the pinned sha256")
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(Path(scratch, "unpacked"))
            with suppress(OSError):  # a parallel test run got there first
                Path(scratch, "unpacked").rename(folder)
        return folder


@dataclass(frozen=True)
class Checkout:
    """A GitHub repository, laid out in the corpus folder under the project's name."""

    repository: str
    commit: str

    def __str__(self) -> str:
        return f"{self.repository}@{self.commit}"


@dataclass(frozen=True)
class Project:
    name: str
    language: str
    origin: Own | Wheel | Checkout
    # Path prefixes of the files in which queries are drawn and sites are counted.
    scope: tuple[str, ...] = (".",)
    # Globs of further files that the reference server reads.
    support: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    # The imports that may stay unresolved: dependencies are not installed, since Seamline reads none.
    absent_imports: str | None = None
    jars: tuple[str, ...] = ()
    # The `path:line` of each drawn declaration that the server's search is known not to find, not even itself.
    unsearchable: tuple[str, ...] = ()

    def root(self, corpus: Path | None) -> Path:
        match self.origin:
            case Own():
                return HERE / str(self.origin)
            case Wheel():
                return self.origin.unpack(user_cache_path("seamline-oracle"))
            case Checkout():
                if corpus is None or not (corpus / self.name).is_dir():
                    raise OracleError(f"check out {self.origin} as DIR/{self.name}, and give --corpus DIR")
                return corpus / self.name

    def counts(self, file: str) -> bool:
        in_scope = "." in self.scope or file.startswith(self.scope)
        return in_scope and file.endswith(SUFFIXES[self.language])

    def sources(self, root: Path) -> list[str]:
        paths = (path for prefix in self.scope for path in (root / prefix).rglob("*") if path.is_file())
        files = (path.relative_to(root).as_posix() for path in paths)
        return sorted(file for file in files if self.counts(file) and file not in self.excluded)

    def inputs(self, root: Path) -> list[str]:
        """Every file that the reference server is shown."""
        support = (path.relative_to(root).as_posix() for pattern in self.support for path in root.glob(pattern))
        return sorted({*self.sources(root), *support})


PROJECTS = {
    project.name: project
    for project in (
        Project("own-python", "python", Own("python")),
        Project("own-java", "java", Own("java"), scope=("src/",)),
        Project("own-typescript", "typescript", Own("typescript"), scope=("src/",), support=("tsconfig.json",)),
        Project(
            "werkzeug",
            "python",
            Wheel("werkzeug", "3.1.3", "54b78bf3716d19a65be4fceccc0d1d7b89e608834989dfae50ea87564639213e"),
            scope=("werkzeug/",),
            absent_imports=r"(markupsafe|cryptography|watchdog|pkg_resources)\b",
        ),
        Project(
            "paramiko",
            "python",
            Wheel("paramiko", "3.5.1", "43b9a0501fc2b5e70680388d9346cf252cfb7d00b0667c39e80eb43a408b8f61"),
            scope=("paramiko/",),
            absent_imports=r"(cryptography|bcrypt|nacl|gssapi|pyasn1|invoke|sspi|thread)\b",
        ),
        Project(
            "gson",
            "java",
            Checkout("google/gson", "9835b6f90192f79cdf5300c528fc6212455fb6c1"),
            scope=("gson/src/main/java/", "gson/src/main/java-templates/"),
            excluded=("gson/src/main/java/module-info.java",),
            jars=("/usr/share/java/error_prone_annotations.jar",),  # Debian's liberror-prone-java
            # An anonymous class's override of a package-private method.
            unsearchable=("gson/src/main/java/com/google/gson/internal/bind/JavaTimeTypeAdapters.java:269",),
        ),
        Project(
            "umami",
            "typescript",
            Checkout("umami-software/umami", "c0ea3aefbee7a3429ee2f824b06dc4a9dbe0b7e1"),
            scope=("src/",),
            support=("tsconfig.json", "package.json", "src/**/*.js", "src/**/*.json"),
            # Packages, the client that Prisma generates, and assets.
            absent_imports=r"(?!\.|@/)|@/generated/|.*\.(css|svg|json)$",
        ),
    )
}
