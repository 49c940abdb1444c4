"""``python -m lmm_agent`` is the ``lmm-agent`` command."""

from lmm_agent.cli import main

if __name__ == "__main__":
    main()
