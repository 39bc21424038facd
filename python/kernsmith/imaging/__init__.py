"""Image correlation, warping and lensing, pansharpening, filters and tracking.

motion = ks.imaging.Correlator(reference, region=(340, 625, 500, 1425)).correlate(frame)
moved = ks.imaging.warp(image, dx, dy)
smooth = ks.imaging.gaussian_blur(image, 3)

An image is (height, width) or (height, width, channels), as an array or as the path of a file. x is the column and y
the row, and the centers of pixels lie at whole numbers.
"""

from .._public import publish as _publish
from ._correlation import Correlator, Motion, correlate
from ._filters import gaussian_blur, normalize, to_gray
from ._matching import Status
from ._pansharpening import Components, pansharpen, pansharpen_files, principal_components
from ._subsets import Fields, SubsetCorrelator
from ._tracking import Corners, Tracker, Tracks, corners, find_features, track
from ._warping import Deflection, deflection, inverse_deflection, lens, magnification, warp

# fmt: off
__all__ = [
    "Components", "Corners", "Correlator", "Deflection", "Fields", "Motion", "Status", "SubsetCorrelator", "Tracker",
    "Tracks", "corners", "correlate", "deflection", "find_features", "gaussian_blur", "inverse_deflection", "lens",
    "magnification", "normalize", "pansharpen", "pansharpen_files", "principal_components", "to_gray", "track", "warp",
]
_publish(__name__, list(globals().values()))
# fmt: on
