import pytest

from fixtures import check_handler

SERVER = """--- api/app.js
const app = require("express")()
app.%s("/api/files", function files() {}) // <- target
app.all("/api/files", function other() {})
"""
BLOB, EXPO = 'import { upload } from "@vercel/blob/client"', 'import * as Files from "expo-file-system/legacy"'
DROPZONE = 'import Dropzone from "dropzone"'
UPPY = 'import { Uppy } from "@uppy/core"; import Tus from "@uppy/tus"'
QSTASH = 'import { Client } from "@upstash/qstash"; const jobs = new Client({ token })'


@pytest.mark.parametrize(
    ("imports", "call", "method"),
    [
        (BLOB, '$0upload("a.png", file, { access: "public", handleUploadUrl: "/api/files" })', "post"),
        (DROPZONE, 'new $0Dropzone("#zone", { url })', "post"),
        (DROPZONE, 'new $0Dropzone("#zone", { url: () => url, method: "put" })', "put"),
        ("", "uni.$0request({ url })", "get"),
        ("", 'wx.$0request({ url, method: "DELETE" })', "delete"),
        ("", "uni.$0uploadFile({ url, filePath: file })", "post"),
        (UPPY, 'new Uppy().$0use(Tus, { endpoint: "/api/files" })', "post"),
        (EXPO, "Files.$0downloadAsync(url, file)", "get"),
        (EXPO, "Files.$0uploadAsync(url, file)", "post"),
        (EXPO, 'Files.$0createUploadTask(url, file, { httpMethod: "PUT" })', "put"),
        (
            'import { File } from "expo-file-system"',
            "File.$0downloadFileAsync(url, file)",
            "get",
        ),
        (QSTASH, "jobs.$0publishJSON({ url, body: {} })", "post"),
        (
            QSTASH,
            'jobs.queue({ queueName: "a" }).$0enqueueJSON({ url, method: "PUT" })',
            "put",
        ),
        (QSTASH, 'jobs.$0batchJSON([{ urlGroup: "all" }, { url }])', "post"),
    ],
)
def test_the_library_sends_to_the_url_that_it_is_given(imports, call, method):
    client = f'--- web/a.ts\n{imports}\nconst url = "http://localhost/api/files"\nexport const go = (file) => {call}\n'
    check_handler(SERVER % method + client)
