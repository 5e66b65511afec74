// The page's state lives in the address, as #/jobs/ID?rows=START,STOP&remove=0,2, so links survive a reload.

export function jobLink(id) {
  return `#/jobs/${id}`;
}

export function currentJob() {
  return location.hash.match(/^#\/jobs\/([^?]+)/)?.[1];
}

function search() {
  return new URLSearchParams(location.hash.split("?")[1]);
}

/** The whole numbers that the address holds under a name. */
export function recall(name) {
  return (search().get(name)?.match(/\d+/g) ?? []).map(Number);
}

export function remember(name, numbers) {
  const values = search();
  if (numbers.length) values.set(name, numbers.join(","));
  else values.delete(name);
  const query = values.toString().replaceAll("%2C", ",");
  const hash = jobLink(currentJob()) + (query && `?${query}`);
  if (hash !== location.hash) history.replaceState(null, "", hash);
}
