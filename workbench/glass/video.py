"""MP4 and WebM, through PyAV."""

from collections.abc import Iterable
from importlib.util import find_spec
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.glass.extras import missing_extra
from workbench.glass.shapes import Size

# By suffix: the encoder and its options. Browsers and phones play both.
ENCODERS = {
    "mp4": ("libx264", {"crf": "17", "preset": "veryfast"}),
    "webm": (
        "libvpx-vp9",
        {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "7", "row-mt": "1"},
    ),
}
# FFmpeg's number for the colours of HD video. Untagged, they would be each player's guess.
BT709 = 1


def require_video(size: Size) -> None:
    if size[0] % 2 or size[1] % 2:
        raise WorkbenchError(f"a video needs an even width and height, found {size[0]}x{size[1]}")
    if not find_spec("av"):
        raise missing_extra("Video needs PyAV", "video")


def encode_video(kind: str, pictures: Iterable[NDArray[np.uint8]], size: Size, fps: int) -> bytes:
    """Encode RGB pictures as they come. None is kept."""
    require_video(size)
    import av

    encoder, options = ENCODERS[kind]
    with TemporaryFile() as file:
        try:
            # `bitexact` makes the same frames give the same bytes.
            with av.open(file, "w", kind, container_options={"fflags": "+bitexact"}) as container:
                stream: Any = container.add_stream(encoder, fps, options)
                stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
                codec = stream.codec_context
                codec.colorspace = codec.color_primaries = codec.color_trc = BT709
                for picture in pictures:
                    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                    frame = frame.reformat(format="yuv420p", dst_colorspace="ITU709")
                    container.mux(stream.encode(frame))
                container.mux(stream.encode())
        except (av.FFmpegError, OSError) as error:
            raise WorkbenchError(f"the video could not be encoded: {error}") from error
        file.seek(0)
        return file.read()
