const CAMPAIGN = /^(utm_\w+|gclid|fbclid|mc_[ce]id)$/;

function tidyPath(pathname: string): string {
  return pathname.replace(/\/{2,}/g, '/').replace(/(.)\/$/, '$1');
}

function tidySearch(search: URLSearchParams): string {
  const kept = new URLSearchParams();
  for (const [name, value] of search) {
    if (value !== '' && !CAMPAIGN.test(name)) kept.set(name, value);
  }
  kept.sort();
  return kept.toString();
}

/** The usual spelling of an address, or undefined if it is spelled so already. */
export function preferredAddress(url: URL): string | undefined {
  const pathname = tidyPath(url.pathname);
  const search = tidySearch(url.searchParams);
  if (pathname === url.pathname && search === url.searchParams.toString()) return undefined;
  return search ? `${pathname}?${search}` : pathname;
}
