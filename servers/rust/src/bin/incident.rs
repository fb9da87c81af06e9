use rmcp::{ServiceExt, transport::stdio};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    incident_rust::Incidents::default().serve(stdio()).await?.waiting().await?;
    Ok(())
}
