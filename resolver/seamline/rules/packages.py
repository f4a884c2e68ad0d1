"""Which installed packages could send a path that they are handed."""

from __future__ import annotations

import re

# The platform's modules, frameworks' cores, routers, translations, servers' plugins, and tools that mock requests.
_SEND_NOTHING = re.compile(
    r"(globalThis|path|fs|os|url|util|child_process|process|module|assert|glob|fast-glob|pathe|lodash(-es)?"
    r"|react|react-dom|preact|vue|svelte|next|nuxt|history|@remix-run/react|@sveltejs/kit|@angular/(core|common)"
    r"|[@\w/-]*(router|navigation|i18n|intl|translate)[\w-]*|wouter|path-to-regexp|zod|yup|joi"
    r"|[@\w/-]*(express|koa|fastify|middleware|passport|swagger|sitemap)[\w-]*"
    r"|vite|webpack|@?rollup|esbuild|vitest|jest|cypress|@playwright|@testing-library|@storybook|msw|nock|[\w-]*mock[\w-]*)(?![\w-])"
)
_PACKAGE = re.compile(r"@\w|[a-z]")  # a language's own types have capitals, and `@/…` or `~/…` is the project's


def may_send(path: str) -> bool:
    """Whether this import path is an installed package's, and not of one that is known to do otherwise with a path."""
    return bool(_PACKAGE.match(path)) and not _SEND_NOTHING.match(path)
