"""`refscore demo`."""

from refscore.cli.parser import Parser
from refscore.cli.terminal import Terminal


def run(parser: Parser, terminal: Terminal) -> None:
    parser.group("server")("--port", "N", "The port on this computer: 7860.", type=int, default=7860)
    port = parser.read().port
    if not 1 <= port <= 65535:
        parser.error(f"--port must be from 1 to 65535, not {port}.")
    from refscore.demo.app import serve

    serve(host="127.0.0.1", port=port)
