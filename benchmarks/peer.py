"""`SentenceTransformer.encode` on one back end, as a process that is given texts a line at a time.

ONNX Runtime and OpenVINO need older libraries than gscore does, so this file may run under another Python,
and imports nothing of the project.
"""

import json
import logging
import os
import sys
import time
from pathlib import Path


def main(name: str, backend: str, threads: int) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the exporters print
    os.environ |= {"CI": "true", "ORT_DISABLE_TELEMETRY": "1"}  # OpenVINO sends no telemetry from CI
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.disable(logging.WARNING)
    torch.set_num_threads(threads)
    if backend == "torch":
        model = SentenceTransformer(name, device="cpu")
    else:
        exported = Path(sys.prefix, "exported", backend, name)
        if not (exported / "modules.json").exists():
            SentenceTransformer(name, device="cpu", backend=backend, model_kwargs={"export": True}).save(
                str(exported)
            )
        model = SentenceTransformer(
            str(exported), device="cpu", backend=backend, model_kwargs=_options(backend, threads)
        )
    for line in sys.stdin:
        texts = json.loads(line)
        started, cpu_started = time.perf_counter(), time.process_time()
        vectors = model.encode(texts)
        cost = [time.perf_counter() - started, time.process_time() - cpu_started]
        print(json.dumps([cost, vectors.tolist()]), file=replies, flush=True)


def _options(backend: str, threads: int) -> dict[str, object]:
    """The same cores and the same precision as the service has."""
    if backend == "openvino":
        return {"ov_config": {"INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}}
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return {"session_options": options, "provider": "CPUExecutionProvider"}


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
