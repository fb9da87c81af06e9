//! Serves the incident server with the variants that the arguments name.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use incident_rust::Incidents;
use rmcp::handler::server::router::tool::ToolRoute;
use rmcp::model::{ErrorData, JsonObject, Tool};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, stdio};
use rmcp::{Peer, RoleServer, ServiceExt};

static MODULE_CALLS: AtomicU32 = AtomicU32::new(0);

fn has(variant: &str) -> bool {
    std::env::args().skip(1).any(|argument| argument == variant)
}

fn tool(name: &'static str, description: &'static str) -> Tool {
    Tool::new(name, description, JsonObject::from_iter([("type".into(), "object".into())]))
}

fn next(calls: &AtomicU32) -> String {
    (calls.fetch_add(1, Ordering::Relaxed) + 1).to_string()
}

fn boom() -> Result<String, ErrorData> {
    Err(ErrorData::internal_error("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents", None))
}

#[allow(deprecated)] // what the deprecation breaks is the point
async fn ask_roots(client: Peer<RoleServer>) -> Result<String, String> {
    client.list_roots().await.map(|listed| listed.roots.len().to_string()).map_err(|error| error.to_string())
}

fn create_variant() -> Incidents {
    let mut server = Incidents::default();
    let routes = &mut server.tools;
    if has("boom") {
        routes.add_route(ToolRoute::new(tool("boom", "Fail with an unhandled error."), boom));
    }
    if has("counter") {
        let calls = Arc::new(AtomicU32::new(0));
        routes.add_route(ToolRoute::new(tool("count", "Count calls, on the server object."), move || next(&calls)));
        let in_module = tool("count_in_module", "Count calls, in a module variable.");
        routes.add_route(ToolRoute::new(in_module, || next(&MODULE_CALLS)));
    }
    if has("ask") {
        routes.add_route(ToolRoute::new(tool("ask_roots", "Ask the client for its roots."), ask_roots));
    }
    server
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if has("dirty") {
        println!("incident server starting");
    }
    if !has("http") {
        create_variant().serve(stdio()).await?.waiting().await?;
        return Ok(());
    }
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(has("sessions"));
    let service = StreamableHttpService::new(|| Ok(create_variant()), Arc::new(LocalSessionManager::default()), config);
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{}", std::env::var("PORT")?)).await?;
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?)
}
