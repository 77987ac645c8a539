"""The text of chat messages, as TRL's datasets hold them."""

from typing import Any

from refscore.text.checks import as_list


def is_conversation(item: object) -> bool:
    """Whether the item is a list of chat messages."""
    if not isinstance(item, list) or not item:
        return False
    return all(isinstance(each, dict) and each.keys() & {"role", "content"} for each in item)


def texts_of(column: object, name: str, role: str) -> list[Any]:
    """Replace each conversation by the last message of `role`, and leave other items as they are."""
    return [_last_message(item, role) if is_conversation(item) else item for item in as_list(column, name)]


def in_blocks(messages: list[Any]) -> list[Any]:
    """Return the messages as a processor takes them: each one's content is a list of typed blocks."""
    return [
        message
        if isinstance(content := message.get("content"), list)
        else {**message, "content": [{"type": "text", "text": content or ""}]}
        for message in messages
    ]


def _last_message(messages: list[Any], role: str) -> Any:
    """Return the text of the last message of `role`, without tool calls and their results."""
    contents = [message.get("content") for message in messages if message.get("role", role) == role]
    content = contents[-1] if contents else None
    if isinstance(content, list):  # Multimodal models split a message into typed blocks.
        return "".join(block["text"] for block in content if block.get("type") == "text")
    return "" if content is None else content
