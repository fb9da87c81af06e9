package incident;

import io.modelcontextprotocol.spec.McpSchema.Tool;
import java.util.List;
import java.util.Map;

/** The incident server with the variants that the arguments name. */
public final class Variants {
  private Variants() {}

  /** Serves on standard input and output. */
  public static void main(String[] args) {
    List<String> variants = List.of(args);
    if (variants.contains("dirty")) {
      System.out.println("incident server starting");
    }
    var specification = new Server().specification();
    if (variants.contains("boom")) {
      Tool boom =
          Tool.builder("boom", Map.of("type", "object"))
              .description("Fail with an unhandled error.")
              .build();
      specification.toolCall(boom, (exchange, request) -> {
        throw new IllegalStateException(
            "connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents");
      });
    }
    specification.build();
  }
}
