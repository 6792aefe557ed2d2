"""Checks what holds for every request, on or off the script: the provider's rules, the key, the retries."""

from swarm_tck.judge.hearing import Hearing, Verbatim
from swarm_tck.record import Exchange


def check(hearing: Hearing) -> None:
    record, dialect = hearing.record, hearing.trial.dialect
    allowed = dialect.sdk_retries if hearing.subject.retries is None else hearing.subject.retries
    for at, exchange in enumerate(record.exchanges):
        if exchange.fault:
            hearing.find(["WIRE-02", *_occasion(hearing, at)], "", "a request that can be read", exchange.fault, at)
        for breach in exchange.breaches:
            ids = [breach.rule.requirement, *_occasion(hearing, at)]
            hearing.find(ids, f"at {breach.where}", breach.rule.text, "a request that the provider would refuse", at)
        if exchange.request and exchange.request.model != dialect.model:
            hearing.find("WIRE-02", "the model", Verbatim(dialect.model), Verbatim(exchange.request.model), at)
        if len(exchange.retries) > allowed and _was_failed_on_purpose(exchange):
            hearing.find("LIFE-08", "", f"at most {allowed} retries, as declared", f"{len(exchange.retries)}", at)
    if record.late and hearing.expected.outcome.code != "model_timeout":
        hearing.find("LIFE-10", "after the run had ended", "no request and no tool", record.late[0])


def _was_failed_on_purpose(exchange: Exchange) -> bool:
    return bool(exchange.reply and exchange.reply.failure)


def _occasion(hearing: Hearing, at: int) -> list[str]:
    """The requirements that ask for a legal request at just this point."""
    if at == 0:
        empty_reply = any(
            turn.reply and not turn.reply.blocks + turn.reply.calls for o in hearing.others for turn in o.turns
        )
        return hearing.resumed_under() + ["WIRE-07"] * (empty_reply and hearing.record.run.resume)
    before = hearing.turns[at - 1] if at <= len(hearing.turns) else None
    if not before or not before.reply:
        return []
    if before.effect == "invalid":
        return ["CORRECT-07"]
    return ["WIRE-06"] * any(call.id is not None for call in before.reply.calls) + ["TOOL-02"] * (
        len(before.reply.calls) > 1
        and any(b.rule.requirement == "WIRE-01" for b in hearing.record.exchanges[at].breaches)
    )
