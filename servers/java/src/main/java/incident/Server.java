package incident;

import io.modelcontextprotocol.json.McpJsonDefaults;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpServerFeatures.SyncPromptSpecification;
import io.modelcontextprotocol.server.McpServerFeatures.SyncResourceSpecification;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.GetPromptResult;
import io.modelcontextprotocol.spec.McpSchema.Prompt;
import io.modelcontextprotocol.spec.McpSchema.PromptArgument;
import io.modelcontextprotocol.spec.McpSchema.PromptMessage;
import io.modelcontextprotocol.spec.McpSchema.ReadResourceResult;
import io.modelcontextprotocol.spec.McpSchema.Resource;
import io.modelcontextprotocol.spec.McpSchema.Role;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.TextResourceContents;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The incident server on the Java SDK. */
public final class Server {
  private record Incident(String id, String title, String severity) {}

  private record Resolved(String id, String title, String severity, String cause) {}

  static final McpJsonMapper JSON = McpJsonDefaults.getMapper();

  private static final Tool SEARCH =
      Tool.builder("search_incidents", JSON,
              """
              {"type": "object", "required": ["query"], "properties": {
                "query": {"type": "string", "description": "Text to look for in incident titles"}}}
              """)
          .description("Search open incidents by title.")
          .annotations(ToolAnnotations.builder().readOnlyHint(true).build())
          .build();

  private static final Tool OPEN =
      Tool.builder("open_incident", JSON,
              """
              {"type": "object", "required": ["title", "severity"], "properties": {
                "title": {"type": "string", "description": "Short summary of what is wrong"},
                "severity": {"type": "string", "enum": ["sev1", "sev2", "sev3"],
                  "description": "How bad it is; sev1 is the worst"}}}
              """)
          .description("Open a new incident and return its id.")
          .annotations(ToolAnnotations.builder().destructiveHint(false).build())
          .build();

  private static final Tool RESOLVE =
      Tool.builder("resolve_incident", JSON,
              """
              {"type": "object", "required": ["id", "cause"], "properties": {
                "id": {"type": "string", "description": "Incident id, such as INC-1"},
                "cause": {"type": "string", "description": "What caused the incident"}}}
              """)
          .description("Close an incident and record its cause.")
          .annotations(ToolAnnotations.builder().destructiveHint(true).idempotentHint(true).build())
          .build();

  private final List<Incident> incidents =
      new ArrayList<>(List.of(
          new Incident("INC-1", "Checkout requests failing", "sev1"),
          new Incident("INC-2", "Email delivery delayed", "sev3")));
  private final List<String> resolved = new ArrayList<>();

  Server() {}

  private static String json(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static CallToolResult answer(Object value) {
    return CallToolResult.builder().addTextContent(json(value)).build();
  }

  private synchronized List<Incident> matching(String query) {
    return incidents.stream()
        .filter(each -> !resolved.contains(each.id()) && each.title().contains(query))
        .toList();
  }

  private synchronized CallToolResult open(Map<String, Object> arguments) {
    String id = "INC-" + (incidents.size() + 1);
    incidents.add(
        new Incident(id, (String) arguments.get("title"), (String) arguments.get("severity")));
    return answer(Map.of("id", id));
  }

  private synchronized CallToolResult resolve(Map<String, Object> arguments) {
    String id = (String) arguments.get("id");
    String cause = (String) arguments.get("cause");
    for (Incident each : incidents) {
      if (each.id().equals(id)) {
        resolved.add(id);
        return answer(new Resolved(id, each.title(), each.severity(), cause));
      }
    }
    String advice = "No incident " + id + ". Call search_incidents first to find its id.";
    return CallToolResult.builder().addTextContent(advice).isError(true).build();
  }

  private SyncResourceSpecification openIncidents() {
    Resource resource =
        Resource.builder("incidents://open", "open_incidents")
            .description("The open incidents.")
            .mimeType("application/json")
            .build();
    return new SyncResourceSpecification(resource, (exchange, request) -> {
      var body = TextResourceContents.builder(request.uri(), json(matching("")));
      return ReadResourceResult.builder(List.of(body.mimeType("application/json").build())).build();
    });
  }

  private static SyncPromptSpecification postmortem() {
    var id = PromptArgument.builder("id").description("Incident id, such as INC-1").required(true);
    Prompt prompt =
        Prompt.builder("postmortem")
            .description("Ask for a write-up of one incident.")
            .arguments(List.of(id.build()))
            .build();
    return new SyncPromptSpecification(prompt, (exchange, request) -> {
      String text = "Write a postmortem for incident " + request.arguments().get("id") + ".";
      var message = new PromptMessage(Role.USER, TextContent.builder(text).build());
      return GetPromptResult.builder(List.of(message)).build();
    });
  }

  McpServer.SyncSpecification<?> specification() {
    return McpServer.sync(new StdioServerTransportProvider(JSON))
        .serverInfo("incidents", "1.0.0")
        .capabilities(
            ServerCapabilities.builder().tools(true).resources(false, true).prompts(true).build())
        .toolCall(SEARCH,
            (exchange, request) -> answer(matching((String) request.arguments().get("query"))))
        .toolCall(OPEN, (exchange, request) -> open(request.arguments()))
        .toolCall(RESOLVE, (exchange, request) -> resolve(request.arguments()))
        .resources(openIncidents())
        .prompts(postmortem());
  }

  /** Serves on standard input and output. */
  public static void main(String[] args) {
    new Server().specification().build();
  }
}
