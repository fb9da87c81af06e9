//! The incident server on the Rust SDK.

use std::sync::{LazyLock, Mutex};

use rmcp::handler::server::{router::tool::ToolRouter, wrapper::Parameters};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, prompt, prompt_handler, prompt_router, schemars, tool, tool_handler, tool_router};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Sev1,
    Sev2,
    Sev3,
}

#[derive(Serialize)]
struct Incident {
    id: String,
    title: String,
    severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
}

static INCIDENTS: LazyLock<Mutex<Vec<Incident>>> = LazyLock::new(|| {
    let open = |id: &str, title: &str, severity| Incident { id: id.into(), title: title.into(), severity, cause: None };
    Mutex::new(vec![
        open("INC-1", "Checkout requests failing", Severity::Sev1),
        open("INC-2", "Email delivery delayed", Severity::Sev3),
    ])
});

fn matching(query: &str) -> String {
    let incidents = INCIDENTS.lock().unwrap();
    let found: Vec<_> = incidents.iter().filter(|each| each.cause.is_none() && each.title.contains(query)).collect();
    serde_json::to_string(&found).unwrap()
}

#[derive(Deserialize, schemars::JsonSchema)]
struct SearchArgs {
    /// Text to look for in incident titles
    query: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct OpenArgs {
    /// Short summary of what is wrong
    title: String,
    /// How bad it is; sev1 is the worst
    severity: Severity,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct ResolveArgs {
    /// Incident id, such as INC-1
    id: String,
    /// What caused the incident
    cause: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct PostmortemArgs {
    /// Incident id, such as INC-1
    id: String,
}

pub struct Incidents {
    pub tools: ToolRouter<Self>,
}

impl Default for Incidents {
    fn default() -> Self {
        Self { tools: Self::tool_router() }
    }
}

#[tool_router]
impl Incidents {
    /// Search open incidents by title.
    #[tool(annotations(read_only_hint = true))]
    fn search_incidents(&self, Parameters(args): Parameters<SearchArgs>) -> String {
        matching(&args.query)
    }

    /// Open a new incident and return its id.
    #[tool(annotations(destructive_hint = false))]
    fn open_incident(&self, Parameters(OpenArgs { title, severity }): Parameters<OpenArgs>) -> String {
        let mut incidents = INCIDENTS.lock().unwrap();
        let id = format!("INC-{}", incidents.len() + 1);
        incidents.push(Incident { id: id.clone(), title, severity, cause: None });
        json!({ "id": id }).to_string()
    }

    /// Close an incident and record its cause.
    #[tool(annotations(destructive_hint = true, idempotent_hint = true))]
    fn resolve_incident(&self, Parameters(args): Parameters<ResolveArgs>) -> Result<String, String> {
        let mut incidents = INCIDENTS.lock().unwrap();
        let Some(incident) = incidents.iter_mut().find(|each| each.id == args.id) else {
            return Err(format!("No incident {}. Call search_incidents first to find its id.", args.id));
        };
        incident.cause = Some(args.cause);
        Ok(serde_json::to_string(incident).unwrap())
    }
}

#[prompt_router]
impl Incidents {
    /// Ask for a write-up of one incident.
    #[prompt]
    async fn postmortem(&self, Parameters(args): Parameters<PostmortemArgs>) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(Role::User, format!("Write a postmortem for incident {}.", args.id))]
    }
}

#[tool_handler(router = self.tools)]
#[prompt_handler]
impl ServerHandler for Incidents {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts().build())
            .with_server_info(Implementation::new("incidents", "1.0.0"))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let open = Resource::new("incidents://open", "open_incidents").with_description("The open incidents.");
        Ok(ListResourcesResult::with_all_items(vec![open.with_mime_type("application/json")]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        if request.uri != "incidents://open" {
            return Err(ErrorData::resource_not_found("Resource not found", None));
        }
        let contents = ResourceContents::text(matching(""), request.uri).with_mime_type("application/json");
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}
