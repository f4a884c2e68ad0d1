"""The well-known servers, clients and ORMs, whether Seamline models them or not.

An entry is reported as unmodelled only while the catalogue has no rule under any of its import paths, so adding a
model needs no change here. A model that works from declarations alone says so with `library.declare(package)`.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from seamline.source.paths import Language

Role = Literal["server", "client", "orm"]


class KnownLibrary(NamedTuple):
    """A path is a module, with all below it. In Python it may end in a name, where one package has two roles."""

    name: str
    language: Language
    role: Role
    paths: tuple[str, ...]


_PATHS: dict[tuple[Language, Role], dict[str, str]] = {
    ("python", "server"): {
        "aiohttp's server": "aiohttp.web",
        "Ariadne": "ariadne",
        "BlackSheep": "blacksheep",
        "Bottle": "bottle",
        "Chalice": "chalice",
        "CherryPy": "cherrypy",
        "Connexion": "connexion",
        "Django": "django.urls django.conf.urls",
        "Falcon": "falcon",
        "FastAPI": "fastapi",
        "Flask": "flask",
        "Flask-AppBuilder": "flask_appbuilder",
        "Flask-Classful": "flask_classful",
        "flask-smorest": "flask_smorest",
        "APIFlask": "apiflask",
        "Graphene": "graphene graphene_django",
        "Litestar": "litestar",
        "Pyramid": "pyramid",
        "Quart": "quart",
        "Robyn": "robyn",
        "Sanic": "sanic",
        "Starlette": "starlette.applications starlette.routing",
        "Strawberry": "strawberry",
        "Tastypie": "tastypie",
        "Tornado": "tornado.web",
    },
    ("python", "client"): {
        "aiohttp's client": "aiohttp.ClientSession",
        "curl_cffi": "curl_cffi",
        "httplib2": "httplib2",
        "Niquests": "niquests",
        "Tornado's client": "tornado.httpclient",
        "urllib3": "urllib3.PoolManager",
    },
    ("python", "orm"): {
        "Beanie": "beanie",
        "MongoEngine": "mongoengine",
        "ormar": "ormar",
        "Peewee": "peewee",
        "Piccolo": "piccolo",
        "Pony": "pony",
        "PyMongo": "pymongo motor",
        "Tortoise": "tortoise",
    },
    ("typescript", "server"): {
        "AdonisJS": "@adonisjs/core",
        "consign": "consign",
        "Egg": "egg",
        "Elysia": "elysia",
        "Express": "express",
        "express-openapi": "express-openapi",
        "Fastify": "fastify",
        "Feathers": "@feathersjs/feathers",
        "hapi": "@hapi/hapi",
        "Hono": "hono @hono/zod-openapi",
        "itty-router": "itty-router",
        "Koa": "koa @koa/router koa-router",
        "LoopBack": "@loopback/rest",
        "Medusa": "@medusajs/framework @medusajs/medusa",
        "Midway": "@midwayjs/core",
        "NestJS": "@nestjs/core",
        "openapi-backend": "openapi-backend",
        "oRPC": "@orpc/server",
        "Payload": "payload",
        "Polka": "polka",
        "Qwik City": "@builder.io/qwik-city",
        "Remix": "@remix-run/node @remix-run/cloudflare @react-router/node",
        "restify": "restify",
        "routing-controllers": "routing-controllers",
        "Sails": "sails",
        "SolidStart": "@solidjs/start",
        "Strapi": "@strapi/strapi",
        "TanStack Start": "@tanstack/react-start",
        "ts-rest for Next.js or serverless": "@ts-rest/next @ts-rest/serverless",
        "Ts.ED": "@tsed/common @tsed/schema",
        "tsoa": "tsoa @tsoa/runtime",
        "TypeGraphQL": "type-graphql",
        "Zodios's server": "@zodios/express",
    },
    ("typescript", "client"): {
        "alova": "alova",
        "Apollo Client": "@apollo/client apollo-client apollo-angular @vue/apollo-composable",
        "apisauce": "apisauce",
        "Connect": "@connectrpc/connect",
        "Ember Data": "@ember-data",
        "got": "got",
        "graphql-request": "graphql-request",
        "gRPC-Web": "grpc-web",
        "Hey API's client": "@hey-api/client-fetch @hey-api/client-axios",
        "Inertia": "@inertiajs",
        "needle": "needle",
        "Refine": "@refinedev/core",
        "react-admin": "react-admin",
        "Relay": "react-relay",
        "Socket.IO": "socket.io-client",
        "tRPC": "@trpc/client @trpc/react-query @trpc/next @trpc/tanstack-react-query",
        "ts-rest for Vue or Solid": "@ts-rest/vue-query @ts-rest/solid-query",
        "umi-request": "umi-request",
        "urql": "urql @urql",
        "wretch": "wretch",
    },
    ("typescript", "orm"): {
        "Bookshelf": "bookshelf",
        "Convex": "convex",
        "Drizzle": "drizzle-orm",
        "DynamoDB's client": "@aws-sdk/client-dynamodb @aws-sdk/lib-dynamodb dynamoose",
        "Firestore": "firebase/firestore firebase-admin/firestore @google-cloud/firestore",
        "Knex": "knex",
        "Kysely": "kysely",
        "Lucid": "@adonisjs/lucid",
        "MikroORM": "@mikro-orm",
        "MongoDB's driver": "mongodb",
        "Mongoose": "mongoose @nestjs/mongoose",
        "Objection": "objection",
        "Sequelize": "sequelize sequelize-typescript @sequelize/core",
        "Supabase": "@supabase/supabase-js",
    },
    ("java", "server"): {
        "Armeria": "com.linecorp.armeria.server",
        "Javalin": "io.javalin",
        "JAX-RS": "jakarta.ws.rs.Path javax.ws.rs.Path",
        "Micronaut": "io.micronaut.http.annotation",
        "Play": "play.mvc",
        "Servlets": "jakarta.servlet.annotation.WebServlet javax.servlet.annotation.WebServlet",
        "Spark": "spark.Spark",
        "Spring Data REST": "org.springframework.data.rest.core",
        "Spring MVC": "org.springframework.web.bind.annotation",
        "Spring for GraphQL": "org.springframework.graphql.data.method.annotation",
        "Struts": "org.apache.struts2",
        "Vert.x Web": "io.vertx.ext.web.Router",
    },
    ("java", "client"): {
        "Apache HttpClient": "org.apache.http.client org.apache.hc.client5",
        "Java's HttpClient": "java.net.http.HttpClient",
        "OkHttp": "okhttp3",
        "Retrofit": "retrofit2",
    },
    ("java", "orm"): {
        "Ebean": "io.ebean",
        "Jdbi": "org.jdbi",
        "jOOQ": "org.jooq",
        "Spring Data MongoDB": "org.springframework.data.mongodb",
    },
}

KNOWN_LIBRARIES = tuple(
    KnownLibrary(name, language, role, tuple(paths.split()))
    for (language, role), libraries in _PATHS.items()
    for name, paths in libraries.items()
)
