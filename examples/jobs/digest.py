"""A parent spawns two reporters, which hand their results to an editor. It needs no key and no Redis."""

import asyncio

from swarm_runtime import ModelReply, ModelRequest, Text
from swarm_runtime.jobs import Jobs, MemoryQueue, Mode


class Parrot:
    """Stands in for a model, and answers with the last line that it is given. Any gateway fits here."""

    def complete(self, request: ModelRequest) -> ModelReply:
        return ModelReply((Text(request.messages[-1].text.splitlines()[-1]),))


async def main() -> None:
    queue = MemoryQueue()
    jobs = Jobs(queue, {"balanced": Mode([Parrot()])})
    editor = await jobs.create({"text": "Edit what you are given.", "runOnce": True})
    reporters = [
        {"text": f"Report on the {topic}.", "runOnce": True, "handoffTargets": [editor.id]}
        for topic in ("weather", "traffic")
    ]
    await jobs.create({"text": "Open the newsroom.", "runOnce": True, "noTools": True, "spawnAgents": reporters})

    worker = await jobs.work()
    await queue.idle()
    await worker.close()
    for run in await queue.runs(editor.id):
        if run.source_id:
            print(f"The editor got: {run.result}")
    await queue.close()


if __name__ == "__main__":
    asyncio.run(main())
