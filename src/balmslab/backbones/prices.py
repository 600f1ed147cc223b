"""List prices, from the table that comes with genai-prices. Nothing is downloaded."""

import math

from balmslab.backbones.providers import PROVIDERS
from balmslab.backbones.spec import Backbone


def price(spec: Backbone, calls: float, prompt_tokens: float, completion_tokens: float) -> float:
    """What calls with so many tokens in all would cost, in US dollars.

    It is NaN unless the provider's own service answers and the model is listed: a server of one's own has no price.
    """
    price_list = PROVIDERS[spec.provider].price_list
    if not (price_list and spec.hosted):
        return math.nan
    if not calls:
        return 0.0
    from genai_prices import Usage, calc_price

    # A rate can depend on a prompt's length, so it is the mean call that is priced.
    usage = Usage(input_tokens=round(prompt_tokens / calls), output_tokens=round(completion_tokens / calls))
    try:
        return float(calc_price(usage, spec.name, provider_id=price_list).total_price) * calls
    except LookupError:
        return math.nan
