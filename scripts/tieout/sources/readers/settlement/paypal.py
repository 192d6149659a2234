"""PayPal's activity download, or its settlement or detail report, which are told by their first rows."""

from tieout.sources.readers import Job
from tieout.sources.readers.settlement import paypal_activity, paypal_settlement
from tieout.sources.store.manifest import Manifest


def read(job: Job) -> Manifest:
    return paypal_settlement.read(job) or paypal_activity.read(job)
