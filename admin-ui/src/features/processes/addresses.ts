// The addresses by which the cockpit's pages lead to each other.

type Parameters = Record<string, string | number | null | undefined>;

export function address(path: string, parameters: Parameters = {}) {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const processAddress = (key: string, version?: number) =>
  address(`/processes/${encodeURIComponent(key)}`, { version });
export const migrationAddress = (key: string, from: number, to: number) =>
  address(`${processAddress(key)}/migrate`, { from, to });
export const decisionAddress = (key: string, version?: number) =>
  address(`/decisions/${encodeURIComponent(key)}`, { version });
export const instancesAddress = (filters: Parameters) => address("/instances", filters);
