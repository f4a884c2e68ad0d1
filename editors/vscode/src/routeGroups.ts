/** Routes in folders by path, so that hundreds stay browsable. */

import type { Route } from "./protocol.ts";

export interface Group {
  /** What all its routes' paths start with. */
  prefix: string;
  groups: Group[];
  routes: Route[];
  size: number;
}

const FLAT_UP_TO = 12;

export function grouped(routes: Route[], prefix = ""): Group {
  const whole = { prefix, groups: [], routes, size: routes.length };
  if (routes.length <= FLAT_UP_TO) {
    return whole;
  }
  const byPrefix = new Map<string, Route[]>();
  for (const route of routes) {
    const longer = prefix + (route.path.slice(prefix.length).match(/^\/[^/]+/)?.[0] ?? "");
    byPrefix.set(longer, [...(byPrefix.get(longer) ?? []), route]);
  }
  const folders = [...byPrefix].filter(([longer, some]) => longer !== prefix && some.length > 1);
  const groups = folders.map(([longer, some]) => grouped(some, longer));
  const filed = new Set(folders.flatMap(([, some]) => some));
  const loose = routes.filter((route) => !filed.has(route));
  // A folder that holds only a folder is merged with it.
  const [only, second] = groups;
  return only && !second && !loose.length ? only : { ...whole, groups, routes: loose };
}
