"""`python -m gymdeck`, for when the `gymdeck` command is not on the PATH."""

import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        # The current folder, where a file such as `random.py` would shadow the real module.
        del sys.path[0]

    from gymdeck.cli import main

    main(prog_name="gymdeck")
