"""What the tagger and the parser share: a folder of weights, on whose output other models are trained.

Such a model is right only with the annotators that it was trained with. So it names them, and
holds a copy of each that is not the shipped one.
"""

from functools import cache
from typing import ClassVar, Self

from ppi_spark.errors import InputError
from ppi_spark.model_folder import INFO_FILE, ModelFolder
from ppi_spark.storage import Location


class Annotator:
    KIND: ClassVar[str]
    FORMAT_VERSION: ClassVar[int]

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder

    @classmethod
    def load(cls, location: Location | None = None) -> Self:
        """The one in a folder, or the shipped one, which a process reads only once."""
        return cls(ModelFolder.load(cls.KIND, cls.FORMAT_VERSION, location)) if location else cls._shipped()

    @classmethod
    @cache
    def _shipped(cls) -> Self:
        return cls(ModelFolder.load(cls.KIND, cls.FORMAT_VERSION))

    @classmethod
    def used_by(cls, model: ModelFolder) -> Self:
        """The one that a model was trained with."""
        prefix = f"{cls.KIND}."
        files = {
            name.removeprefix(prefix): model.files[name] for name in model.files if name.startswith(prefix)
        }
        found = cls(ModelFolder(files)) if files else cls.load()
        is_readable = found.folder.info["format_version"] == cls.FORMAT_VERSION
        if not is_readable or found.fingerprint != model.info.get(cls.KIND):
            raise InputError(f"the model was trained with another release's {cls.KIND}; train it again")
        return found

    def attached_to(self, model: ModelFolder) -> ModelFolder:
        """A model that was trained with this one, in the form in which `used_by` finds it again."""
        if model.info.get(self.KIND, self.fingerprint) != self.fingerprint:
            raise InputError(
                f"the features were made with another {self.KIND}; name that one with --{self.KIND}"
            )
        files = {name: content for name, content in model.files.items() if name != INFO_FILE}
        if self.folder.fingerprint != self.load().folder.fingerprint:
            files |= {f"{self.KIND}.{name}": content for name, content in self.folder.files.items()}
        info = {**model.info, self.KIND: self.fingerprint}
        return ModelFolder.build(info["kind"], info["format_version"], info, files=files)

    def save(self, location: Location) -> None:
        self.folder.save(location)

    @property
    def fingerprint(self) -> str:
        return self.folder.fingerprint

    def __reduce__(self) -> tuple[type[Self], tuple[ModelFolder]]:
        """Workers get the packed bytes alone, and not the tables that were made from them."""
        return type(self), (ModelFolder(self.folder.files),)
