"""DICOM files made from arrays, in each compression."""

import io

import numpy as np
from PIL import Image
from pydicom import Dataset, dcmread, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

PILLOW_OPTIONS = {
    uid.JPEGBaseline8Bit: {"format": "JPEG", "quality": 95},
    uid.JPEG2000Lossless: {"format": "JPEG2000", "no_jp2": True},
    uid.JPEG2000: {"format": "JPEG2000", "no_jp2": True, "irreversible": True},
}
GDCM_SYNTAXES = (uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless)


def write_dicom(path, pixels, bits, kind="MONOCHROME2", syntax=uid.ExplicitVRLittleEndian, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(pixels, kind, bits)
    if syntax in PILLOW_OPTIONS:
        Image.fromarray(pixels).save(stream := io.BytesIO(), **PILLOW_OPTIONS[syntax])
        set_frame(dataset, stream.getvalue(), syntax)
    elif syntax == uid.RLELossless:
        dataset.compress(syntax, encoding_plugin="pydicom")
    elif syntax in GDCM_SYNTAXES:
        dataset = _compress_with_gdcm(dataset, path, syntax)
    else:
        dataset.file_meta.TransferSyntaxUID = syntax
        if syntax == uid.ExplicitVRBigEndian:
            dataset.PixelData = pixels.byteswap().tobytes()
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return path


def set_frame(dataset, frame, syntax):
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.add_new("PixelData", "OB", encapsulate([frame]))


def lookup_table(entries, first=0, bits=16, stored_as="<u2"):
    item = Dataset()
    item.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(entries), first, bits])
    item.add_new("LUTData", "OW", np.rint(entries).astype(stored_as).tobytes())
    return [item]


def _compress_with_gdcm(dataset, path, syntax):
    import gdcm

    dataset.save_as(path, enforce_file_format=True)
    reader, change = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax()
    reader.SetFileName(str(path))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(gdcm.TransferSyntax.GetTSType(str(syntax))))
    change.SetInput(reader.GetImage())
    assert change.Change()
    writer = gdcm.ImageWriter()
    writer.SetFileName(str(path))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()
    compressed = dcmread(path)
    assert compressed.file_meta.TransferSyntaxUID == syntax
    return compressed
