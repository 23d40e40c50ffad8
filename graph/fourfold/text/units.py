"""Knows how units of measurement are written, and converts between them with Pint.

Pint takes most of a second to load, so it loads only to convert between two different units.
"""

from functools import cache
from typing import Any

from fourfold.text.lazy_pattern import LazyPattern

#: The spellings of each unit, by dimension and by its name in Pint. Symbols keep their case.
#: Times and bytes are in nearly every note, so `quantities` converts them without Pint.
UNITS = {
    "temperature": {
        "degC": r"(?:° ?|deg(?:rees?)? )C(?:elsius)?|℃|[Cc]elsius|(?<=\d )C",
        "degF": r"(?:° ?|deg(?:rees?)? )F(?:ahrenheit)?|℉|[Ff]ahrenheit",
        "kelvin": "[Kk]elvins?",
    },
    "speed": {"km/hour": "km/h|kph", "m/s": "m/s", "mph": "mph", "knot": "knots?"},
    "mass": {
        "mg": "mg|milligrams?",
        "gram": "g|grams?",
        "kg": "kg|kilograms?|kilos?",
        "tonne": "tonnes?",
        "pound": "lbs?",
        "ounce": "oz|ounces?",
    },
    "length": {
        "mm": "mm|millimet(?:re|er)s?",
        "cm": "cm|centimet(?:re|er)s?",
        "meter": "m|met(?:re|er)s",
        "km": "km|kilomet(?:re|er)s?",
        "inch": "inch(?:es)?",
        "foot": "ft|foot|feet",
        "yard": "yards?",
        "mile": "miles?",
    },
    "volume": {
        "ml": "m[lL]|millilit(?:re|er)s?",
        "liter": "L|lit(?:re|er)s?",
        "meter**3": "m³|cubic met(?:re|er)s?",
        "gallon": "gal|gallons?",
    },
    "energy": {"Wh": "Wh", "kWh": "kWh", "MWh": "MWh", "joule": "joules?", "kJ": "kJ"},
    "power": {"mW": "mW", "watt": "W|watts?", "kW": "kW|kilowatts?", "MW": "MW|megawatts?"},
    "voltage": {"mV": "mV", "volt": "V|volts?", "kV": "kV"},
    "current": {"mA": "mA|milliamps?", "ampere": "amps?|amperes?"},
    "frequency": {"Hz": "Hz|hertz", "kHz": "kHz", "MHz": "MHz", "GHz": "GHz"},
    "pressure": {"kPa": "kPa", "MPa": "MPa", "bar": "bar", "psi": "psi"},
}
_NAMED = [(dimension, name) for dimension, units in UNITS.items() for name in units]
SPELLINGS = "|".join(f"({UNITS[dimension][name]})" for dimension, name in _NAMED)
_UNIT = LazyPattern(rf"[ -]?(?:{SPELLINGS})(?!\w)")


def unit_at(text: str, at: int) -> tuple[str, str, int] | None:
    """Return the dimension and name of the unit at a position, and where it ends."""
    match = _UNIT.match(text, at)
    # Without a space, "5m" is more often minutes, millions or megabytes than metres.
    if not match or not match.lastindex or match[0] in ("m", "g"):
        return None
    return *_NAMED[match.lastindex - 1], match.end()


def convert(value: float, unit: str, to: str) -> float:
    return value if unit == to else float(_registry().Quantity(value, unit).to(to).magnitude)


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
