"""PayPal's activity download, or its settlement or detail report, which are told by their first rows."""

from tieout.sources.landed.manifest import Manifest
from tieout.sources.readers import Job
from tieout.sources.readers.settlement import paypal_activity, paypal_settlement


def read(job: Job) -> Manifest:
    return paypal_settlement.read(job) or paypal_activity.read(job)
