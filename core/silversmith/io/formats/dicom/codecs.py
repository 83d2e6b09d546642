"""A pydicom plugin that decodes every kind of JPEG with imagecodecs.

Pillow lacks lossless JPEG and high-throughput JPEG 2000, and imagecodecs releases the GIL.
"""

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

PLUGIN = "silversmith"
SYNTAXES = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes)
DECODER_DEPENDENCIES = dict.fromkeys(SYNTAXES, ("imagecodecs",))


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(data: bytes, runner: DecodeRunner) -> bytes:
    syntax = runner.transfer_syntax
    colour = runner.samples_per_pixel > 1
    shape = (runner.rows, runner.columns, 3)[: 2 + colour]
    if syntax in uid.JPEG2000TransferSyntaxes:
        values = imagecodecs.jpeg2k_decode(data)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        values = imagecodecs.jpegls_decode(data)
    else:
        # Components come out as they are stored, since pydicom converts YBR itself.
        space = "RGB" if runner.photometric_interpretation == "RGB" else "YCbCr"
        stored = space if colour else None
        values = imagecodecs.jpeg_decode(data, colorspace=stored, outcolorspace=stored)
    if values.shape != shape:
        values = np.moveaxis(values, 0, -1).reshape(shape)
    if colour:
        runner.set_option("planar_configuration", 0)
    return bytes(values.astype(runner.pixel_dtype, copy=False).tobytes())


for _syntax in SYNTAXES:
    if _syntax not in (uid.JPEG2000MCLossless, uid.JPEG2000MC):  # pydicom has no decoder for these
        get_decoder(_syntax).add_plugin(PLUGIN, (__name__, "decode_frame"))
