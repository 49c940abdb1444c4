import pytest

from lmm_agent import LmmAgent

PAGES = {
    "history.md": """\
# The observatory

The observatory was founded in 1894 by Harriet Quill. It stands on Garnet Hill, north of the town.
The dome was closed in 1941 because the motor had been requisitioned.

The largest telescope is a reflector. It weighs 14 tonnes.

A transit circle is an instrument that times stars as they cross the meridian.
""",
    "staff.md": """\
# Staff handbook

## Holidays

Employees get 28 days of annual leave each year. Contractors do not get sick pay.

## Expenses

| Item | Limit | Approver |
|---|---|---|
| Hotel | £120 | Line manager |
| Flight | £400 | Director |

Submit a claim within 45 days.

## Clothing

Sandals are not allowed in the workshop.

## Can I bring my dog?

Only on Fridays, and never into the clean room.

## Passwords

To reset your password:

1. Open the **portal**.
2. Choose *Forgotten password*.
3. Follow the link in the message.

Passwords expire every 90 days. Archived logs are immutable.

## Backups

Start a backup from the terminal. It runs in the background.

```sh
snap create --all
```
""",
    "tool.md": """\
# Options

--dry-run

Show what would be removed, and leave the disk alone.

--quiet

Print errors only.
""",
    "notes.txt": "Door code: 4471\nWifi password: heron-blue\nCafé Müller delivers on Tuesdays\n",
    "chinese.txt": "天文台在北京。图书馆每天九点开门。\n",
}


@pytest.fixture(scope="session")
def pages():
    return PAGES


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name, text in PAGES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def ask(folder):
    with LmmAgent() as agent:
        agent.ingest(folder)
        yield agent.ask_sync
