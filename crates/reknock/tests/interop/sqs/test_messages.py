"""Messages on standard queues, and their way between the two APIs."""

import base64
import hashlib
import json
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from servers import eventually

from support import LEGACY, MIB, bodies, refused, text

BODIES = [
    " padded \t",
    "line\r\nbreaks\rof\nall kinds\n",
    '<a b="c">&amp; ]]> \'</a>',
    "a+b c%20d&e=f",
    "é 日本 😀 \u0085 \u2028 \ufffd \x7f",
    '\ufeff{"bom": true}',
    ' {"b": 1.0,  "a": "\\u0000"}\n',
    '"quoted"',
    "null",
    "007",
]
TYPED = {
    "b": text("<é & 😀>\r\n"),
    "B": text("-12.5", "Number"),
    "a.list": text('["x"]', "String.Array"),
    "a-count": text("7", "Number.int"),
    "_bytes": {"DataType": "Binary", "BinaryValue": bytes(range(256))},
    "picture": {"DataType": "Binary.png", "BinaryValue": b"\x89PNG"},
}
GREETINGS = {"General": text("Kenobi"), "Hello": text("There"), "Help.Me": text("Me")}


def md5(body):
    return hashlib.md5(body.encode()).hexdigest()


def digest(attributes):
    def sized(data):
        return len(data).to_bytes(4, "big") + data

    state = hashlib.md5()
    for name, value in sorted(attributes.items()):
        state.update(sized(name.encode()) + sized(value["DataType"].encode()))
        if "BinaryValue" in value:
            state.update(b"\2" + sized(value["BinaryValue"]))
        else:
            state.update(b"\1" + sized(value["StringValue"].encode()))
    return state.hexdigest()


def ids(entries):
    return sorted(entry["Id"] for entry in entries)


def failures(reply):
    return {it["Id"]: (it["Code"], it["SenderFault"]) for it in reply.get("Failed", [])}


def test_bodies_come_back_byte_for_byte(queue):
    sent = {}
    for body in BODIES:
        reply = queue.send(body)
        assert reply["MD5OfMessageBody"] == md5(body)
        assert not {"MD5OfMessageAttributes", "SequenceNumber"} & reply.keys()
        sent[reply["MessageId"]] = (body, md5(body))
    received = queue.take(len(BODIES))
    assert {it["MessageId"]: (it["Body"], it["MD5OfBody"]) for it in received} == sent


def test_bodies_that_are_refused(queue):
    for body in ("a\x00", "\x0b", "\x1f", "\ufffe", "\uffff"):
        with refused("InvalidMessageContents"):
            queue.send(body)
    with refused("MissingParameter", naming="MessageBody"):
        queue.send("")
    assert queue.counts() == (0, 0, 0)


def test_the_largest_message_fits_however_it_is_escaped(queue):
    body = "é" * (MIB // 2)
    queue.send(body)
    assert md5(queue.one()["Body"]) == md5(body)
    with refused("InvalidParameterValue", naming=str(MIB)):
        queue.send(body + "x")


def test_attributes_count_towards_the_size(make):
    queue = make(MaximumMessageSize="1024")
    room = 1024 - len("k" + "String" + "v")
    queue.send("x" * room, MessageAttributes={"k": text("v")})
    with refused("InvalidParameterValue", naming="1024"):
        queue.send("x" * (room + 1), MessageAttributes={"k": text("v")})


def test_an_attribute_may_take_most_of_the_size(queue):
    attributes = {"large": text("x" * 100_000)}
    queue.send(MessageAttributes=attributes)
    assert digest(queue.one()["MessageAttributes"]) == digest(attributes)


def test_attributes_keep_their_types(queue):
    assert queue.send(MessageAttributes=TYPED)["MD5OfMessageAttributes"] == digest(TYPED)
    message = queue.one()
    assert message["MessageAttributes"] == TYPED
    assert message["MD5OfMessageAttributes"] == digest(TYPED)


def test_each_digest_covers_a_number_as_it_was_written_there(queue):
    attributes = {"n": text("0012.500", "Number")}
    assert queue.send(MessageAttributes=attributes)["MD5OfMessageAttributes"] == digest(attributes)
    message = queue.one()
    assert Decimal(message["MessageAttributes"]["n"]["StringValue"]) == Decimal("12.5")
    assert message["MD5OfMessageAttributes"] == digest(message["MessageAttributes"])


def test_attributes_are_picked_by_name_or_pattern(queue):
    queue.send(MessageAttributes=GREETINGS)
    # These digests are the ones that Amazon's service gives.
    everything = (set(GREETINGS), "4c360f3fdafd970e05fae2f149d997f5")
    for names, expected in [
        (["All"], everything),
        ([".*"], everything),
        (["*"], everything),
        (["Hel.*"], ({"Hello", "Help.Me"}, "83fee93c1bcd8b9a5a923ffacdc636c7")),
        (["Hello", "absent"], ({"Hello"}, "a311262e065454b75da111d535b8dacd")),
        (["hello"], (set(), None)),
        ([], (set(), None)),
    ]:
        message = queue.one(MessageAttributeNames=names, VisibilityTimeout=0)
        found = set(message.get("MessageAttributes", {})), message.get("MD5OfMessageAttributes")
        assert found == expected, names


def test_attributes_that_are_refused(queue):
    names = ("AWS.x", "amazon.x", ".a", "a.", "a..b", "a b", "x" * 257)
    values = (
        text(""),
        text("\x00"),
        text("v", "Text"),
        text("v", "string"),
        text("v", "Binary"),
        text("twelve", "Number"),
        text("1e200", "Number"),
        text("1" * 39, "Number"),
        {"DataType": "String", "BinaryValue": b"v"},
    )
    for attributes in [{name: text("v")} for name in names] + [{"a": it} for it in values]:
        with refused("InvalidParameterValue"):
            queue.send(MessageAttributes=attributes)
    assert queue.counts() == (0, 0, 0)


def test_system_attributes(queue, protocol):
    trace = "Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=1"
    system = {"AWSTraceHeader": text(trace)}
    reply = queue.send(MessageSystemAttributes=system)
    assert reply["MD5OfMessageSystemAttributes"] == digest(system)

    message = queue.one(VisibilityTimeout=0)
    assert "MessageAttributes" not in message
    first = message["Attributes"]
    assert first["SenderId"]
    assert (first["AWSTraceHeader"], first["ApproximateReceiveCount"]) == (trace, "1")
    sent, received = int(first["SentTimestamp"]), int(first["ApproximateFirstReceiveTimestamp"])
    assert time.time() - 60 < sent / 1000 <= received / 1000 < time.time() + 1
    assert queue.one(VisibilityTimeout=0)["Attributes"] == first | {"ApproximateReceiveCount": "2"}

    assert "Attributes" not in queue.one(VisibilityTimeout=0, AttributeNames=[])
    names = {"AttributeNames": ["SentTimestamp"]}
    if protocol == "json":
        names = {"AttributeNames": [], "MessageSystemAttributeNames": ["SentTimestamp"]}
    assert queue.one(**names)["Attributes"] == {"SentTimestamp": str(sent)}


def test_a_receive_gives_one_message_unless_asked_for_more(queue):
    assert "Messages" not in queue.call("receive_message")
    for _ in range(12):
        queue.send()
    assert len(queue.call("receive_message")["Messages"]) == 1
    assert len(queue.receive()) == 10


@pytest.mark.parametrize("name", ["MaxNumberOfMessages", "WaitTimeSeconds", "VisibilityTimeout"])
def test_a_receive_keeps_to_its_ranges(queue, name):
    for value in (-1, 2**31 - 1):
        with refused("InvalidParameterValue", naming=name):
            queue.receive(**{name: value})


def test_a_long_poll_ends_when_a_message_comes_or_the_time_is_up(make):
    empty, queue = make(ReceiveMessageWaitTimeSeconds="1"), make(ReceiveMessageWaitTimeSeconds="20")
    started = time.monotonic()
    assert queue.receive(WaitTimeSeconds=0) == []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(queue.receive)
        assert empty.receive() == []
        assert time.monotonic() - started >= 0.95
        queue.send("at last")
        assert bodies(waiting.result()) == ["at last"]
    assert time.monotonic() - started < 10


def test_delays_and_visibility_timeouts_run_out(make):
    queue = make(DelaySeconds="600", VisibilityTimeout="1")
    queue.send("the queue's delay")
    queue.send("a week", DelaySeconds=7 * 86400)
    queue.send("now", DelaySeconds=0)
    started = time.monotonic()
    assert queue.one()["Body"] == "now"
    queue.send("soon", DelaySeconds=1)
    first = queue.one(VisibilityTimeout=600)
    assert time.monotonic() - started >= 0.95
    assert sorted(bodies([first, queue.one(VisibilityTimeout=600)])) == ["now", "soon"]
    assert queue.counts() == (0, 2, 2)
    for delay in (-1, 7 * 86400 + 1):
        with refused("InvalidParameterValue", naming="DelaySeconds"):
            queue.send(DelaySeconds=delay)


def test_without_a_redrive_policy_a_message_comes_back_at_once_and_for_ever(queue):
    queue.send()
    handles = set()
    for count in range(1, 13):
        (message,) = queue.receive()
        assert message["Attributes"]["ApproximateReceiveCount"] == str(count)
        handles.add(message["ReceiptHandle"])
        queue.hide(message, 0)
    assert len(handles) == 12


def test_a_change_of_visibility_may_shorten_or_lengthen(queue):
    queue.send()
    message = queue.one(VisibilityTimeout=5)
    queue.hide(message, 3600)
    assert queue.receive() == []
    for seconds in (-1, 43201):
        with refused("InvalidParameterValue", naming="VisibilityTimeout"):
            queue.hide(message, seconds)
    queue.hide(message, 0)
    assert queue.one()["MessageId"] == message["MessageId"]


def test_a_delete_may_be_repeated(queue):
    queue.send()
    message = queue.one()
    queue.delete(message)
    queue.delete(message)
    assert queue.counts() == (0, 0, 0)
    with refused("InvalidParameterValue", naming="ReceiptHandle"):
        queue.hide(message, 10)


def test_the_latest_handle_deletes_after_its_time_is_up(queue):
    queue.send()
    queue.delete(queue.one(VisibilityTimeout=0))
    assert queue.receive() == []


def test_an_old_handle_is_no_error(queue):
    queue.send()
    old, latest = queue.one(VisibilityTimeout=0), queue.one()
    queue.delete(old)
    queue.delete(latest)
    assert queue.counts() == (0, 0, 0)


def test_a_handle_must_come_from_the_same_queue(make):
    queue, other = make(), make()
    other.send()
    for message in ({"ReceiptHandle": "nonsense"}, other.one()):
        with refused("ReceiptHandleIsInvalid", 404):
            queue.delete(message)
        with refused("ReceiptHandleIsInvalid", 404):
            queue.hide(message, 0)
    assert other.counts() == (0, 1, 0)


def test_a_group_holds_nothing_back_on_a_standard_queue(queue):
    for _ in range(2):
        queue.send(MessageGroupId="customer-7")
    for _ in range(2):
        assert queue.one()["Attributes"]["MessageGroupId"] == "customer-7"
    with refused("InvalidParameterValue", naming="MessageDeduplicationId"):
        queue.send(MessageDeduplicationId="once")


def test_each_entry_of_a_send_has_its_own_result(queue):
    entries = [
        {"Id": "typed", "MessageBody": "a", "MessageAttributes": TYPED},
        {"Id": "control", "MessageBody": "\x01"},
        {"Id": "later", "MessageBody": "b", "DelaySeconds": 600},
        {"Id": "never", "MessageBody": "c", "DelaySeconds": -1},
    ]
    reply = queue.call("send_message_batch", Entries=entries)
    assert failures(reply) == {
        "control": ("InvalidMessageContents", True),
        "never": ("InvalidParameterValue", True),
    }
    later, typed = sorted(reply["Successful"], key=lambda entry: entry["Id"])
    assert later["MD5OfMessageBody"] == md5("b")
    assert typed["MD5OfMessageAttributes"] == digest(TYPED)
    assert queue.counts() == (1, 0, 1)
    assert queue.one()["MessageId"] == typed["MessageId"]


def test_each_entry_of_a_delete_or_a_change_has_its_own_result(queue):
    queue.call("send_message_batch", Entries=[{"Id": it, "MessageBody": it} for it in "ab"])
    held = queue.take(2)
    good, other = ({"Id": it["MessageId"], "ReceiptHandle": it["ReceiptHandle"]} for it in held)
    bad = {"Id": "bad", "ReceiptHandle": "nonsense"}
    changes = [entry | {"VisibilityTimeout": 0} for entry in (bad, other)]
    for action, entries in [
        ("delete_message_batch", [bad, good]),
        ("change_message_visibility_batch", changes),
    ]:
        reply = queue.call(action, Entries=entries)
        assert ids(reply["Successful"]) == [entries[1]["Id"]]
        assert failures(reply) == {"bad": ("ReceiptHandleIsInvalid", True)}
    eventually(lambda: queue.counts() == (1, 0, 0))
    late = queue.call("change_message_visibility_batch", Entries=[good | {"VisibilityTimeout": 9}])
    assert failures(late) == {good["Id"]: ("ReceiptHandleIsInvalid", True)}


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("send_message_batch", {"MessageBody": "x"}),
        ("delete_message_batch", {"ReceiptHandle": "x"}),
        ("change_message_visibility_batch", {"ReceiptHandle": "x", "VisibilityTimeout": 0}),
    ],
)
def test_batches_that_are_refused_whole(queue, action, fields):
    for code, names in [
        ("EmptyBatchRequest", []),
        ("TooManyEntriesInBatchRequest", [str(n) for n in range(11)]),
        ("BatchEntryIdsNotDistinct", ["a", "b", "a"]),
        ("InvalidBatchEntryId", ["a", "b:c"]),
        ("InvalidBatchEntryId", ["x" * 81]),
    ]:
        with refused(LEGACY + code):
            queue.call(action, Entries=[{"Id": name, **fields} for name in names])
    assert queue.counts() == (0, 0, 0)


def test_a_batch_has_a_size_limit_of_its_own(queue):
    entries = [{"Id": it, "MessageBody": it * (MIB // 2 + 1)} for it in "ab"]
    with refused(f"{LEGACY}BatchRequestTooLong"):
        queue.call("send_message_batch", Entries=entries)
    assert queue.counts() == (0, 0, 0)


def consume(server, queue):
    (item,) = server.api("queue/consume", {"queue": queue.name, "wait_seconds": 10})["items"]
    return item


def test_json_arrives_natively_as_a_payload(server, queue):
    sent = queue.send('{"to": "ada"}', MessageAttributes={"Kind": text("welcome")})
    item = consume(server, queue)
    assert (item["payload"], item["attributes"]) == ({"to": "ada"}, {"Kind": "welcome"})
    assert item["message_id"] == sent["MessageId"]
    receipt = {"message_id": item["message_id"], "receipt": item["receipt"]}
    server.api("queue/ack", {"queue": queue.name, **receipt})
    assert queue.counts() == (0, 0, 0)


def test_other_text_arrives_natively_as_bytes(server, queue):
    queue.send("héllo\r\n")
    assert base64.b64decode(consume(server, queue)["payload_base64"]).decode() == "héllo\r\n"


def test_a_native_message_arrives_as_its_json(server, queue):
    payload = {"b": 1.0, "a": ["é"]}
    fields = {"queue": queue.name, "payload": payload, "attributes": {"Kind": "welcome"}}
    published = server.api("queue/publish", fields)
    message = queue.one()
    assert (message["MessageId"], message["Body"]) == (published["message_id"], json.dumps(payload))
    assert message["MD5OfBody"] == md5(message["Body"])
    assert message["MessageAttributes"] == {"Kind": text("welcome")}
    assert message["MD5OfMessageAttributes"] == digest(message["MessageAttributes"])
    queue.delete(message)
    assert server.api(f"delivery/get/{published['message_id']}")["state"] == "succeeded"
