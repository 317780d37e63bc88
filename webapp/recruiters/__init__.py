"""Where participants come from. A new recruiter is one module and one entry here."""

from webapp.recruiters.base import Recruiter
from webapp.recruiters.kiosk import Kiosk
from webapp.recruiters.link import Link
from webapp.recruiters.mturk import MTurk
from webapp.recruiters.prolific import Prolific
from webapp.recruiters.unpaid import TryOut, Volunteer

# In the order in which their links are printed.
RECRUITERS: dict[str, Recruiter] = {
    recruiter.name: recruiter for recruiter in (TryOut(), Prolific(), Link(), Volunteer(), MTurk(), Kiosk())
}
