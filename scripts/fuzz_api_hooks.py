"""Takes Schemathesis past the refusals, and counts how often it gets there.

An invented id is never found, and an invented name is seldom valid. So part of the requests that
fit the schema are laid over the operation's example, after the steps that the example needs.
"""

import atexit
import collections
import json
import os
import random
import re
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import requests
import schemathesis

URL = os.environ["REKNOCK_URL"]
KEY = {"Authorization": f"Bearer {os.environ['REKNOCK_API_KEY']}"}
SHARE_OF_EXAMPLES = 0.4
# Until an operation has accepted so many requests, all of them are laid over its example.
ENOUGH = 5
# Their examples wait for a timeout, which takes seconds.
SLOW = {"delivery.resolve", "delivery.retry_now"}
MOST_OF_A_SLOW_ONE = 4

chance = random.Random(0)
prepared: collections.Counter[str] = collections.Counter()
accepted: collections.Counter[str] = collections.Counter()
refused: collections.Counter[str] = collections.Counter()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        if self.path == "/never-answers":
            time.sleep(5)
            return
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


def name_of(case: Any) -> str:
    return str(case.operation.definition.raw.get("operationId", case.operation.label))


def fresh_examples() -> dict[str, Any]:
    """With names of their own, which nothing that was invented before has paused or changed."""
    text = EXAMPLES.replace("https://example.com", f"http://127.0.0.1:{receiver.server_port}")
    names = "emails|orders|parked|shelved|reports|reminders|warehouse|partner|evt_482"
    return dict(json.loads(re.sub(rf"\b({names})\b", rf"\1-{prepared.total()}", text)))


def run_step(examples: dict[str, Any], name: str) -> str:
    """Runs what a step needs, and then the step. Returns the id that they give."""
    given = run_steps_before(examples, name)
    step = json.loads(json.dumps(examples[name]).replace("$ID", given))
    if "shell" in step:
        output = subprocess.run(step["shell"], shell=True, capture_output=True).stdout
    else:
        path = step.get("call", name).replace(".", "/")
        url = "/".join(filter(None, [URL, "v1", path, step.get("id")]))
        method = "POST" if "body" in step else "GET"
        output = requests.request(method, url, json=step.get("body"), headers=KEY).content
    if "gives" not in step:
        return given
    found = subprocess.run(["jq", "-r", step["gives"][1]], input=output, capture_output=True)
    return found.stdout.decode().strip()


def run_steps_before(examples: dict[str, Any], name: str) -> str:
    given = ""
    for earlier in examples[name].get("after", []):
        given = run_step(examples, earlier) or given
    return given


def with_some_of(invented: Any, example: Any) -> Any:
    """The example, with up to two of the invented fields that it does not have."""
    if not isinstance(invented, dict):
        return example
    others = sorted(name for name in invented if name not in example)
    added = chance.sample(others, min(len(others), chance.randrange(3)))
    return {name: invented[name] for name in added} | example


@schemathesis.hook
def before_call(context: Any, case: Any, kwargs: Any) -> None:
    name = name_of(case)
    fits_schema = case.meta is not None and case.meta.generation.mode.is_positive
    if not fits_schema or (accepted[name] >= ENOUGH and chance.random() > SHARE_OF_EXAMPLES):
        return
    if name.endswith(" /in/{name}"):
        send_as_provider(case)
    elif name == "GET /v1/discovery/{id}":
        case.path_parameters = {"id": chance.choice(sorted(accepted))}
    elif f'"{name}":' in EXAMPLES and (name not in SLOW or prepared[name] < MOST_OF_A_SLOW_ONE):
        lay_over_example(name, case)


def lay_over_example(name: str, case: Any) -> None:
    examples = fresh_examples()
    prepared[name] += 1
    given = run_steps_before(examples, name)
    example = json.loads(json.dumps(examples[name]).replace("$ID", given))
    if "id" in example:
        case.path_parameters = dict.fromkeys(case.path_parameters, example["id"])
    if "body" in example and name != "payload.put":
        case.body = with_some_of(case.body, example["body"])
        case.media_type = "application/json"
    else:
        case.query = with_some_of(case.query, dict(parse_qsl(example.get("query", ""))))


def send_as_provider(case: Any) -> None:
    source = {
        "name": "open",
        "preset": "meta",
        "verify": {"token_header": "X-Token"},
        "secrets": ["the token"],
        "verify_token": "mine",
    }
    requests.post(f"{URL}/v1/source/create", json=source, headers=KEY)
    case.path_parameters = {"name": "open"}
    case.headers["X-Token"] = "the token"
    case.query = {"hub.verify_token": "mine", "hub.challenge": "7"}


@schemathesis.hook
def after_call(context: Any, case: Any, response: Any) -> None:
    name = name_of(case)
    (accepted if response.status_code < 300 else refused)[name] += 1


@atexit.register
def write_counts() -> None:
    names = sorted(accepted | refused)
    lines = [f"{accepted[name]} {refused[name]} {name}\n" for name in names]
    Path("counts").write_text("".join(lines))


EXAMPLES = (Path(__file__).parent.parent / "crates/reknock/src/api/examples.json").read_text()
receiver = ThreadingHTTPServer(("127.0.0.1", 0), Receiver)
threading.Thread(target=receiver.serve_forever, daemon=True).start()
