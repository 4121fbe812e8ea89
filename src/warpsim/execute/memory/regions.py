"""The device's address space, and the lazy copies that keep a user's arrays untouched."""

from __future__ import annotations

from enum import IntEnum

from warpsim.execute.ir.flow import break_if, count, leave, loop, routine, when
from warpsim.execute.ir.function import current
from warpsim.execute.ir.lanes import ballot, minimum
from warpsim.execute.ir.memory import Pointer, Variable
from warpsim.execute.ir.values import BOOL, LANES, S64, U8, U32, U64, Value, emit, where
from warpsim.execute.state import Region

REGION_BITS = 36  # an address's higher bits number its region; the first and the last region are empty
PAGE_BITS = 16

# The high words of the generic addresses of the other spaces, all within the first region.
SHARED_WINDOW, LOCAL_WINDOW, EXTERNAL_FUNCTIONS = 1, 2, 3


class Sharing(IntEnum):
    IN_PLACE = 0
    UNWRITTEN = 1  # reads go to the user's array
    DIVERTED = 2  # everything goes to the copy, whose pages are filled in on first touch


class _Page(IntEnum):
    ABSENT = 0
    FILLING = 1
    PRESENT = 2


def host_memory(region: Region, within: Value, offsets: Value, is_write: bool) -> Pointer:
    """Where the region starts on the host, for an access at `within` plus each offset."""
    host = Variable(region.host.address)
    with when(_is_copied(region, is_write)):
        page = within >> PAGE_BITS
        elsewhere = ballot((offsets + (within.to(U32) & (1 << PAGE_BITS) - 1)).view(U32) >= 1 << PAGE_BITS)
        with when((_state(region.pages + page) != _Page.PRESENT) | (elsewhere != 0), rare=True):
            _fill_pages(region, within, offsets.spread())
        host.value = region.copy.address
    return Pointer.at(host.value)


def ready_memory(region: Region, within: Value, is_write: bool) -> tuple[Pointer, Value]:
    """Likewise, with how many bytes from `within` can be used without filling a page first."""
    host, room = Variable(region.host.address), Variable(region.bytes - within)
    with when(_is_copied(region, is_write)):
        is_present = _state(region.pages + (within >> PAGE_BITS)) == _Page.PRESENT
        host.value = region.copy.address
        room.value = where(is_present, minimum(room.value, (1 << PAGE_BITS) - within % (1 << PAGE_BITS)), 0)
    return Pointer.at(host.value), room.value


def _is_copied(region: Region, is_write: bool) -> Value:
    return region.sharing != Sharing.IN_PLACE if is_write else region.sharing == Sharing.DIVERTED


def _state(flag: Pointer) -> Value:
    return emit(U8, f"load atomic i8, {flag} acquire, align 1")


@routine
def _fill_pages(region: Region, within: Value, offsets: Value) -> None:
    with when(region.sharing != Sharing.DIVERTED):
        region.sharing = Sharing.DIVERTED
    pages = (offsets.to(S64) + within >> PAGE_BITS).to(U32)
    for lane in count(LANES):
        with when(_state(region.pages + pages[lane]) != _Page.PRESENT, rare=True):
            _fill_page(region, pages[lane].to(U64))


@routine
def _fill_page(region: Region, page: Value) -> None:
    flag, start = region.pages + page, page << PAGE_BITS
    exchange = current().compute(f"cmpxchg {flag}, {U8(_Page.ABSENT)}, {U8(_Page.FILLING)} acquire acquire")
    with when(emit(BOOL, f"extractvalue {{i8, i1}} {exchange}, 1")):
        (region.copy + start).copy_from(region.host + start, minimum(region.bytes - start, 1 << PAGE_BITS))
        current().lines.append(f"store atomic {U8(_Page.PRESENT)}, {flag} release, align 1")
        leave()
    with loop():  # another worker is filling it
        break_if(_state(flag) == _Page.PRESENT)
