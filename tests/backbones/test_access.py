"""Where keys and data go, and the providers' names and addresses."""

import json
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import httpx2
import pytest
from support.server import Http, ScriptedServer

import balmslab
from balmslab import UserError
from balmslab.backbones.providers import PROVIDERS
from balmslab.backbones.spec import Backbone

KEY = "sk-made-up-for-this-test-0123456789"


@pytest.fixture
def keys(monkeypatch):
    for provider in PROVIDERS.values():
        for variable in provider.key_variables[:1]:
            monkeypatch.setenv(variable, f"{KEY}-{variable}")


@pytest.fixture
def posted(server, monkeypatch):
    """Every request is turned to the scripted server, and the URL that it was meant for is kept."""
    urls, request = [], httpx2.Client.request

    def turned(self, method, url, **options):
        urls.append(url)
        path = "/messages" if url.endswith("/messages") else "/chat/completions"
        with httpx2.Client(trust_env=False) as direct:
            return request(direct, method, server.url + path, **options)

    monkeypatch.setattr(httpx2.Client, "request", turned)
    return urls


@pytest.mark.parametrize("provider", sorted(PROVIDERS.keys() - {"embedded"}))
def test_an_api_base_is_sent_no_providers_key(make_run, server, keys, provider):
    run = make_run(backbones=server.backbone | {"model": f"{provider}/scripted"}, limit=1)
    assert not run.predict_agents()["failed"].any()
    assert KEY not in str(server.calls[0].headers)


@pytest.mark.parametrize(
    "address",
    [
        "http://api.openai.com/v1",
        "https://api.openai.com.example.org/v1",
        "https://example.org/api.openai.com",
        "https://openrouter.ai/api/v1",
    ],
)
def test_a_lookalike_or_plain_address_is_not_the_provider(keys, address):
    assert Backbone(model="openai/x", api_base=address).key_variable(address) is None


def test_a_server_that_wants_a_key_says_how_to_send_one(make_run, server, keys):
    server.script = lambda call: Http(401)
    with pytest.raises(UserError, match="name this server's variable in api_key_env"):
        make_run().predict_agents()


def test_a_redirect_is_not_followed(make_run, server):
    with ScriptedServer() as other:
        server.script = lambda call: Http(307, "", {"Location": f"{other.url}/chat/completions"})
        with pytest.raises(UserError, match="HTTP 307"):
            make_run().predict_agents()
    assert not other.calls


AZURE = "https://lab.openai.azure.com"
DEPLOYED = f"{AZURE}/openai/deployments/m/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(
    ("model", "base", "url", "header", "variable"),
    [
        ("openai/m", None, "https://api.openai.com/v1/chat/completions", "authorization", "OPENAI_API_KEY"),
        ("anthropic/m", None, "https://api.anthropic.com/v1/messages", "x-api-key", "ANTHROPIC_API_KEY"),
        ("azure/m", AZURE, f"{AZURE}/openai/v1/chat/completions", "api-key", "AZURE_API_KEY"),
        ("azure/m", f"{AZURE}/?api-version=2024-10-21", DEPLOYED, "api-key", "AZURE_API_KEY"),
        ("azure/m", DEPLOYED, DEPLOYED, "api-key", "AZURE_API_KEY"),
        (
            "gemini/m",
            None,
            "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
            "authorization",
            "GEMINI_API_KEY",
        ),
        (
            "openrouter/a/m",
            None,
            "https://openrouter.ai/api/v1/chat/completions",
            "authorization",
            "OPENROUTER_API_KEY",
        ),
        ("ollama_chat/m:1b", None, "http://localhost:11434/v1/chat/completions", "authorization", None),
        (
            "hosted_vllm/a/m",
            "http://localhost:8000",
            "http://localhost:8000/v1/chat/completions",
            "authorization",
            None,
        ),
    ],
)
def test_dspys_names_reach_their_provider_with_its_key(
    make_run, server, keys, posted, model, base, url, header, variable
):
    assert not make_run(backbones={"model": model, "api_base": base}, limit=1).predict_agents()["failed"].any()
    (call,) = server.calls
    assert posted == [url]
    assert call.body["model"] == model.partition("/")[2]
    assert call.headers[header].removeprefix("Bearer ") == (f"{KEY}-{variable}" if variable else "none")
    assert ("max_completion_tokens" if model.startswith(("openai", "azure")) else "max_tokens") in call.body
    assert ("seed" in call.body) != model.startswith(("anthropic", "gemini"))


def test_a_hosted_model_without_its_key_is_not_called(make_run, posted):
    with pytest.raises(UserError, match="GEMINI_API_KEY"):
        make_run(backbones="gemini/m").predict_agents()
    assert not posted


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("azure/m", "AZURE_API_BASE"),
        ("hosted_vllm/m", "HOSTED_VLLM_API_BASE"),
        ({"model": "azure/m", "api_base": f"{AZURE}?api-version=1&api-key=secret"}, "no password or query"),
    ],
)
def test_an_entry_without_a_usable_address_is_refused(make_run, entry, message):
    with pytest.raises(UserError, match=message) as refusal:
        make_run(backbones=entry)
    assert "secret" not in str(refusal.value)


def test_two_servers_named_by_the_environment_share_no_replies(make_run, server, keys, monkeypatch):
    with ScriptedServer() as other:
        for each in (server, other):
            monkeypatch.setenv("OPENAI_BASE_URL", each.url)
            run = make_run(backbones="openai/scripted", limit=2)
            run.predict_agents()
    assert len(server.calls) == len(other.calls) == 2
    assert other.calls[0].headers["authorization"] == f"Bearer {KEY}-OPENAI_API_KEY"
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert len(make_run(backbones=run.params.record()["backbones"], limit=2, replay=True).predict_agents()) == 2


def test_stored_params_do_not_go_round_the_environments_gateway(make_run, server, keys, posted, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(UserError, match="names another server"):
        make_run(backbones={"model": "openai/m", "api_base": None}).predict_agents()
    assert not posted


@pytest.mark.parametrize("model", ["openai/glm-4.6:cloud", "ollama_chat/gpt-oss:120b-cloud", "ollama/m:Cloud"])
def test_an_ollama_cloud_model_needs_allow_remote(make_run, server, monkeypatch, model):
    monkeypatch.setattr(balmslab.Run, "simulated", False)
    backbone = server.backbone | {"model": model}
    with pytest.raises(UserError, match=r"https://ollama\.com.*allow_remote"):
        make_run(backbones=backbone).predict_agents()
    assert not server.calls
    assert len(make_run(backbones=backbone, allow_remote=True, limit=1).predict_agents()) == len(server.calls) == 1


def test_so_does_one_under_another_name(make_run, server, monkeypatch):
    monkeypatch.setattr(balmslab.Run, "simulated", False)
    listed = [{"name": "copy:latest", "remote_host": "https://ollama.com:443"}, {"name": "word-cloud:latest"}]
    server.pages["/api/tags"] = Http(200, json.dumps({"models": listed}))
    with pytest.raises(UserError, match="allow_remote"):
        make_run(backbones=server.backbone | {"model": "ollama_chat/copy"}).predict_agents()
    assert not server.calls
    make_run(backbones=server.backbone | {"model": "ollama_chat/word-cloud"}, limit=1).predict_agents()
    assert len(server.calls) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_private_certificate_authority_is_named_and_can_be_trusted(make_run, tmp_path, monkeypatch):
    certificate, key = tmp_path / "ca.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    tls, private = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ScriptedServer()
    tls.load_cert_chain(certificate, key)
    private.socket = tls.wrap_socket(private.socket, server_side=True)
    backbone = private.backbone | {"api_base": private.url.replace("http", "https")}
    with private:
        with pytest.raises(UserError, match=r"not trusted.*SSL_CERT_FILE"):
            make_run(backbones=backbone, limit=1).predict_agents()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert not make_run(backbones=backbone, limit=1).predict_agents()["failed"].any()


def test_nothing_private_is_imported_from_dspy():
    source = "\n".join(file.read_text() for file in Path(balmslab.__file__).parent.rglob("*.py"))
    assert not re.findall(r"dspy[\w.]*\._\w+|from dspy[\w.]* import (?:.*, )?_\w+", source)
