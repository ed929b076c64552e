"""The names that annotations use. Annotations are not evaluated, so these do next to nothing."""

TYPE_CHECKING = False


class _Form:
    def __init__(self, name: str, *constraints: object, **options: object) -> None:
        self.__name__ = name

    def __getitem__(self, arguments: object) -> "_Form":
        return self

    def __or__(self, other: object) -> "_Form":
        return self

    def __ror__(self, other: object) -> "_Form":
        return self

    def __repr__(self) -> str:
        raise NotImplementedError("showing a form of typing is not supported")


class Generic:
    __slots__ = ()

    def __class_getitem__(cls, arguments: object) -> type:
        return cls


def cast(form: object, value: object) -> object:
    return value


def final(definition: object) -> object:
    return definition


def overload(definition: object) -> object:
    return definition


def NewType(name: str, tp: object) -> object:
    return staticmethod(lambda value: value)


class NamedTuple(tuple):
    __slots__ = ()

    def __new__(cls, typename: str, fields: list[tuple[str, object]]) -> "NamedTuple":  # noqa: PYI034
        from collections import namedtuple

        return namedtuple(typename, [name for name, _ in fields])  # type: ignore[return-value]

    def __init_subclass__(cls) -> None:
        from _collections import _name_items  # type: ignore[import-not-found]
        from collections import namedtuple

        if NamedTuple in cls.__bases__:
            own = dict(vars(cls))
            names = tuple([name for name, _ in own.get("__annotated__", ())])
            defaults = [own[name] for name in names if name in own]
            if any(name not in own for name in names[len(names) - len(defaults) :]):
                raise TypeError("a field without a default cannot follow one that has one")
            for name, member in vars(namedtuple(cls.__name__, names, defaults=defaults)).items():
                if own.get(name) is None:
                    setattr(cls, name, member)
            _name_items(cls, names)


class Protocol(Generic):
    __slots__ = ()


TypeVar = _Form
ParamSpec = _Form
AbstractSet = _Form("AbstractSet")
Annotated = _Form("Annotated")
Any = _Form("Any")
AnyStr = _Form("AnyStr")
BinaryIO = _Form("BinaryIO")
Callable = _Form("Callable")
ClassVar = _Form("ClassVar")
Collection = _Form("Collection")
Container = _Form("Container")
Counter = _Form("Counter")
DefaultDict = _Form("DefaultDict")
Deque = _Form("Deque")
Dict = _Form("Dict")
Final = _Form("Final")
FrozenSet = _Form("FrozenSet")
Generator = _Form("Generator")
Hashable = _Form("Hashable")
IO = _Form("IO")
Iterable = _Form("Iterable")
Iterator = _Form("Iterator")
List = _Form("List")
Literal = _Form("Literal")
Mapping = _Form("Mapping")
MutableMapping = _Form("MutableMapping")
MutableSequence = _Form("MutableSequence")
MutableSet = _Form("MutableSet")
NoReturn = _Form("NoReturn")
Optional = _Form("Optional")
OrderedDict = _Form("OrderedDict")
Self = _Form("Self")
Sequence = _Form("Sequence")
Set = _Form("Set")
Sized = _Form("Sized")
TextIO = _Form("TextIO")
Tuple = _Form("Tuple")
Type = _Form("Type")
TypeAlias = _Form("TypeAlias")
Union = _Form("Union")
