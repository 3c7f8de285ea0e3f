"""The errors that a user can cause, each with a one-line message that names the cause."""


class TellwiseError(Exception):
    """Base of every error that Tellwise raises on purpose."""


class RequestError(TellwiseError, ValueError):
    """The call itself is wrong: a limit out of range, an unknown preset or device."""


class ImageError(TellwiseError):
    """An image cannot be read."""


class BoxError(RequestError, ImageError):
    """A box lies outside its image. It may fit other images of the same call, which go on."""


class DataError(TellwiseError):
    """A lexicon, a caption file or a results file cannot be read."""


class ModelError(TellwiseError):
    """A model cannot be fetched or loaded, or something that it needs is not installed."""


class NoAnswerError(ModelError, ImageError):
    """A model has no caption for one image. The others of the same call go on."""


class CaptionWarning(UserWarning):
    """Base of the warnings that repeat what a result's own fields say."""


class UnmetLimitWarning(CaptionWarning, UserWarning):
    """A caption is the nearest that could be found, and misses a limit."""


class DoubtfulClaimWarning(CaptionWarning, UserWarning):
    """A caption keeps a claim that the image does not seem to bear out."""
