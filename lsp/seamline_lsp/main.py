"""The `seamline-lsp` command. It imports next to nothing here: the import path is not safe yet."""

import os
import sys

import seamline


def main() -> None:
    _keep_workspace_off_the_path()
    import argparse
    import gc
    import logging

    parser = argparse.ArgumentParser(prog="seamline-lsp", description="Seamline's language server, on stdio.")
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    parser.add_argument("--clientProcessId", type=int, metavar="PID", help="exit when this process does")
    parser.add_argument("--version", action="version", version=f"%(prog)s {seamline.__version__}")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")

    from seamline_lsp.process import claim_stdio

    streams = claim_stdio()
    # What is imported lives for good, so collecting meanwhile only costs time.
    gc.disable()
    from seamline_lsp.server import Server

    server = Server(arguments.clientProcessId)
    gc.freeze()
    gc.enable()
    server.start_io(*streams)
    server.end()


def _keep_workspace_off_the_path() -> None:
    """Editors start us inside the workspace, often with its PYTHONPATH: its `attrs.py` must not become ours."""
    ours = {os.path.dirname(os.path.dirname(os.path.abspath(file))) for file in (__file__, seamline.__file__)}
    inherited = {os.path.abspath(entry) for entry in ("", *os.environ.pop("PYTHONPATH", "").split(os.pathsep))}
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) not in inherited - ours]
    sys.dont_write_bytecode = False  # that wish is for the workspace too; compiling at every start takes a second
    os.environ["PYTHONSAFEPATH"] = "1"  # for child processes
