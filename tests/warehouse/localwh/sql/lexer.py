"""sqlglot's tokens, and a cursor over them for the commands that sqlglot does not model."""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from sqlglot.dialects.spark import Spark
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType
from sqlglot.tokens import Tokenizer

from . import errors

T = TypeVar("T")


class Token(NamedTuple):
    kind: str  # word, quoted, string, number, symbol, end
    key: str  # a word in upper case, or a symbol; empty for the rest
    text: str
    start: int
    end: int


class _Words(Tokenizer):
    """Spark's lexical rules with no keywords, so that no words merge and none swallows the rest."""

    QUOTES = ["'", '"']
    IDENTIFIERS = ["`"]
    STRING_ESCAPES = ["\\"]
    RAW_STRINGS = [(prefix + quote, quote) for prefix in "rR" for quote in "'\""]
    STRING_ESCAPES_ALLOWED_IN_RAW_STRINGS = False
    KEYWORDS = {}


_DIALECT = Spark()
_KINDS = {
    TokenType.IDENTIFIER: "quoted",
    TokenType.STRING: "string",
    TokenType.RAW_STRING: "string",
    TokenType.NATIONAL_STRING: "string",
    TokenType.NUMBER: "number",
}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[01][0-7]{2}|.)", re.DOTALL)
_ESCAPED = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a"}


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) > 1:
        return chr(int(code[1:], 16) if code[0] in "uU" else int(code, 8))
    return match[0] if code in "%_" else _ESCAPED.get(code, code)


def tokenize(sql: str) -> list[Token]:
    """The last token is of the kind `end`."""
    try:
        found = _Words(_DIALECT).tokenize(sql)
    except TokenError:
        raise errors.syntax("") from None
    tokens = []
    for token in found:
        text, start, end = token.text, token.start, token.end + 1
        kind = _KINDS.get(token.token_type)
        if token.token_type is TokenType.VAR:
            tokens.append(Token("word", text.upper(), text, start, end))
        elif kind is None:
            tokens.append(Token("symbol", text, text, start, end))
        else:
            if token.token_type is TokenType.STRING:
                text = _ESCAPE.sub(_unescape, sql[start + 1 : end - 1])
            tokens.append(Token(kind, "", text, start, end))
    while tokens and tokens[-1].key == ";":
        tokens.pop()
    last = tokens[-1].end if tokens else 0
    return [*tokens, Token("end", "", "", last, last)]


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\{") + "'"


class Cursor:
    def __init__(self, tokens: list[Token], at: int = 0) -> None:
        self.tokens = tokens
        self.at = at

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    @property
    def done(self) -> bool:
        return self.token.kind == "end"

    def take(self, *kinds: str) -> Token:
        token = self.token
        if token.kind == "end" or (kinds and token.kind not in kinds):
            raise errors.syntax(token.text)
        self.at += 1
        return token

    def accept(self, phrase: str) -> bool:
        at = self.at
        for word in phrase.split():
            if self.tokens[at].key != word:
                return False
            at += 1
        self.at = at
        return True

    def one_of(self, *phrases: str) -> str:
        return next((phrase for phrase in phrases if self.accept(phrase)), "")

    def expect(self, phrase: str) -> None:
        if not self.accept(phrase):
            raise errors.syntax(self.token.text)

    def expect_end(self) -> None:
        if not self.done:
            raise errors.syntax(self.token.text)

    def identifier(self) -> str:
        return self.take("word", "quoted").text

    def parts(self) -> tuple[str, ...]:
        parts = [self.identifier()]
        while self.token.key == "." and self.tokens[self.at + 1].kind in ("word", "quoted"):
            self.at += 1
            parts.append(self.identifier())
        return tuple(parts)

    def string(self) -> str:
        last = self.take("string")
        text = last.text
        while self.token.kind == "string":
            text += ("'" if self.token.start == last.end else "") + self.token.text
            last = self.take()
        return text

    def integer(self) -> int:
        text = self.take("number").text
        if not text.isdigit():
            raise errors.syntax(text)
        return int(text)

    def listed(self, item: Callable[["Cursor"], T]) -> list[T]:
        """A list in brackets."""
        self.expect("(")
        items = [item(self)]
        while self.accept(","):
            items.append(item(self))
        self.expect(")")
        return items

    def skip(self) -> None:
        """One token, or a whole group in brackets."""
        if self.take().key == "(":
            while not self.accept(")"):
                self.skip()
