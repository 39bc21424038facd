"""Image correlation, warping and lensing, pansharpening, filters and tracking.

motion = ks.imaging.Correlator(reference, region=(340, 625, 500, 1425)).correlate(frame)
moved = ks.imaging.warp(image, dx, dy)
smooth = ks.imaging.gaussian_blur(image, 3)

An image is (height, width) or (height, width, channels), as an array or as the path of a file. x is the column and y
the row, and the centers of pixels lie at whole numbers.
"""

from .correlation import Correlator, Motion, correlate
from .filters import gaussian_blur, normalize, to_gray
from .matching import Status
from .pansharpening import Components, pansharpen, pansharpen_files, principal_components
from .subsets import Fields, SubsetCorrelator
from .tracking import Corners, Tracker, Tracks, corners, find_features, track
from .warping import Deflection, deflection, inverse_deflection, lens, magnification, warp

# fmt: off
__all__ = [
    "Components", "Corners", "Correlator", "Deflection", "Fields", "Motion", "Status", "SubsetCorrelator", "Tracker",
    "Tracks", "corners", "correlate", "deflection", "find_features", "gaussian_blur", "inverse_deflection", "lens",
    "magnification", "normalize", "pansharpen", "pansharpen_files", "principal_components", "to_gray", "track", "warp",
]
# fmt: on
