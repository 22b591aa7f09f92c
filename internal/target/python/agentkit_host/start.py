"""The host's entry point. Any Python can parse this file, so that one too old can say so."""

import os
import sys

TOO_OLD = (
    '{"jsonrpc":"2.0","id":1,"error":{"message":"agentkit needs Python 3.10 or later, and PATH is VERSION; '
    'activate a newer environment, or name one with --interpreter (interpreter in the config)"}}\n'
)

if __name__ == "__main__":
    if tuple(sys.version_info) < (3, 10):
        sys.stdin.readline()
        path = sys.executable.replace("\\", "/")
        sys.stdout.write(TOO_OLD.replace("VERSION", sys.version.split()[0]).replace("PATH", path))
        sys.exit(1)

    # Neither this folder nor its parent stays on the path, where it would hide the user's modules.
    here = os.path.dirname(os.path.realpath(__file__))
    inherited = [entry for entry in sys.path if os.path.realpath(entry) != here]
    # The project may be on PYTHONPATH with a json.py of its own.
    standard = os.path.dirname(os.__file__)
    sys.path[:] = [os.path.dirname(here), standard] + inherited
    main = __import__("agentkit_host.server").server.main
    sys.path[:] = inherited
    main()
