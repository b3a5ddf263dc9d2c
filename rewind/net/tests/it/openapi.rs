//! The hall's real requests and answers, held to `docs/openapi.json`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::loopback::{SECRET, http, serve};

struct Api {
    document: Value,
    server: retick_net::server::Server,
    called: BTreeSet<String>,
}

impl Api {
    fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        value["$ref"].as_str().map_or(value, |path| self.document.pointer(&path[1..]).expect(path))
    }

    /// Stricter than the file, which allows for later fields: each field must be described.
    #[track_caller]
    fn check(&self, schema: &Value, value: &Value) {
        let schema = self.resolve(schema);
        if let Some(choices) = schema["oneOf"].as_array() {
            assert_eq!(choices[1], json!({ "type": "null" }));
            return if !value.is_null() {
                self.check(&choices[0], value)
            };
        }
        assert!(schema["enum"].as_array().is_none_or(|all| all.contains(value)), "{value}");
        match (schema["type"].as_str().unwrap(), value) {
            ("string", Value::String(_))
            | ("integer", Value::Number(_))
            | ("boolean", Value::Bool(_)) => {}
            ("array", Value::Array(items)) => {
                items.iter().for_each(|it| self.check(&schema["items"], it))
            }
            ("object", Value::Object(fields)) => {
                for name in schema["required"].as_array().into_iter().flatten() {
                    assert!(fields.contains_key(name.as_str().unwrap()), "{value} lacks {name}");
                }
                for (name, field) in fields {
                    let other = schema.get("additionalProperties").filter(|it| it.is_object());
                    self.check(schema["properties"].get(name).or(other).expect(name), field);
                }
            }
            (kind, _) => panic!("{value} is no {kind}"),
        }
    }

    /// `route` is a method, a path as the file has it, and perhaps a query.
    #[track_caller]
    fn call(&mut self, route: &str, id: &Value, bearer: &str, body: Value, status: &str) -> Value {
        let (method, path) = route.split('?').next().unwrap().split_once(' ').unwrap();
        let operation = &self.document["paths"][path][method.to_lowercase()];
        assert_eq!(operation.get("requestBody").is_some(), !body.is_null(), "{route}");
        if !body.is_null() {
            self.check(&operation["requestBody"]["content"]["application/json"]["schema"], &body);
        }
        let line = route.replace("{id}", id.as_str().unwrap_or_default());
        let text = if body.is_null() { String::new() } else { body.to_string() };
        let answer =
            http(&self.server, &line, &format!("authorization: Bearer {bearer}\r\n"), &text);
        assert_eq!(&answer[9..12], status, "{route}: {answer}");
        let responses = &operation["responses"];
        let content =
            &self.resolve(responses.get(status).unwrap_or(&responses["default"]))["content"];
        let (kind, content) = content.as_object().expect(route).iter().next().unwrap();
        assert!(answer.contains(&format!("content-type: {kind}")), "{answer}");
        let text = answer.split_once("\r\n\r\n").unwrap().1;
        let value = serde_json::from_str(text).unwrap_or(json!(text));
        self.check(&content["schema"], &value);
        self.called.insert(format!("{method} {path}"));
        value
    }
}

#[test]
fn every_route_takes_and_gives_what_the_file_says() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
    let document = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let mut api = Api { document, server: serve(|_| {}), called: BTreeSet::new() };
    let none = &Value::Null;
    let token = |credentials: Value| credentials["token"].as_str().unwrap().to_owned();
    let login = json!({ "user": "7", "name": "Ann", "ttl_seconds": 600 });
    let ann = &token(api.call("POST /v1/login", none, SECRET, login, "200"));
    let bob =
        &token(api.call("POST /v1/guest", none, "", json!({ "name": "Bob", "key": "k" }), "200"));
    let setup = json!({ "game": "g", "rules": "1", "tick_rate": 60, "max_players": 4, "teams": 2, "properties": { "map": "pit" } });
    let search = json!({
        "setup": setup, "min_players": 2, "fill": true, "timeout_seconds": 60, "data": "AA==",
        "party": { "code": "c", "size": 2 }, "attributes": { "rating": "9" }, "rule_parts": "",
    });
    api.call("POST /v1/search", none, bob, search, "200");
    api.call("DELETE /v1/search", none, bob, Value::Null, "200");
    let room = json!({ "setup": setup, "password": null, "data": "AA==", "rule_parts": "" });
    let id = &api.call("POST /v1/rooms", none, ann, room, "200")["id"];
    let join = json!({ "rules": "1", "password": "", "team": 1, "spectator": false, "data": "", "rule_parts": "" });
    let claim = json!({ "game": "g", "max_matches": 1, "rooms": [] });
    for (route, bearer, body, status) in [
        ("GET /health", "", Value::Null, "200"),
        ("GET /metrics", "", Value::Null, "200"),
        ("GET /v1/rooms?game=g&after=0", bob, Value::Null, "200"),
        ("GET /v1/rooms/{id}", bob, Value::Null, "200"),
        ("POST /v1/rooms/{id}/join", bob, join, "200"),
        ("PUT /v1/rooms/{id}/properties", ann, json!({ "map": "hill" }), "200"),
        ("POST /v1/rooms/{id}/start", bob, Value::Null, "403"),
        ("POST /v1/rooms/{id}/start", ann, Value::Null, "200"),
        ("POST /v1/rooms/{id}/ticket", ann, Value::Null, "200"),
        ("POST /v1/referee/matches?referee=1", ann, claim.clone(), "401"),
        ("POST /v1/referee/matches?referee=1", SECRET, claim, "200"),
        ("GET /v1/referee/matches/{id}?referee=1", ann, Value::Null, "401"),
        ("GET /v1/referee/matches/{id}?referee=1", SECRET, Value::Null, "200"),
        ("POST /v1/referee/matches/{id}/ticket?referee=1", ann, Value::Null, "401"),
        ("POST /v1/referee/matches/{id}/ticket?referee=1", SECRET, Value::Null, "200"),
        ("DELETE /v1/referee/matches/{id}?referee=1", ann, Value::Null, "401"),
        ("DELETE /v1/referee/matches/{id}?referee=1", SECRET, Value::Null, "200"),
        ("POST /v1/rooms/{id}/leave", bob, Value::Null, "200"),
        ("GET /v1/me?after=0", ann, Value::Null, "200"),
        ("DELETE /v1/rooms/{id}", ann, Value::Null, "200"),
        ("GET /v1/me", ann, Value::Null, "200"),
    ] {
        api.call(route, id, bearer, body, status);
    }
    let paths = api.document["paths"].as_object().unwrap().values();
    assert_eq!(api.called.len(), paths.map(|path| path.as_object().unwrap().len()).sum::<usize>());
}
