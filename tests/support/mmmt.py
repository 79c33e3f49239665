"""MMMT-IF's data folder, with drawn stand-ins for MMDU's photographs."""

import io
import json
import random
import shutil
from pathlib import Path

from PIL import Image

from support.data import DATA


def stand_in_data(folder: Path, image_bytes: int = 0) -> Path:
    """Fills the folder and returns it. Each image is distinct, and padded to `image_bytes`."""
    published, pictures = DATA / "mmmt-if" / "data", folder / "mmdu_pics"
    pictures.mkdir(parents=True, exist_ok=True)
    for name in ("release_rebuilt.csv", "benchmark.json"):
        shutil.copyfile(published / name, folder / name)
    chats = json.loads((folder / "benchmark.json").read_bytes())
    for name in {Path(path).name for chat in chats for path in chat["image"]}:
        (pictures / name).write_bytes(_stand_in(name, image_bytes))
    return folder


def _stand_in(name: str, size: int) -> bytes:
    noise, file = random.Random(name), io.BytesIO()
    image = Image.frombytes("RGB", (16, 16), noise.randbytes(16 * 16 * 3))
    image.save(file, "PNG" if name.endswith(".png") else "JPEG")
    # Decoders stop at the end marker. Random padding does not compress, like a photograph.
    return file.getvalue() + noise.randbytes(max(0, size - file.tell()))
