import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.camunda.bpm.dmn.engine.DmnDecisionResult;
import org.camunda.bpm.dmn.engine.DmnEngineConfiguration;

/** Reads a list of cases as JSON, and prints what Camunda's DMN engine gives for each run of each. */
public class CamundaDecisions {
  public record Case(String key, String file, String mapping, List<Map<String, Object>> runs) {}

  public static void main(String[] arguments) throws Exception {
    var json = new ObjectMapper();
    var engine = DmnEngineConfiguration.createDefaultDmnEngineConfiguration().buildEngine();
    var answers = new ArrayList<Object>();
    for (var each : json.readValue(System.in, Case[].class)) {
      var file = new ByteArrayInputStream(each.file().getBytes(StandardCharsets.UTF_8));
      var decision = engine.parseDecision(each.key(), file);
      for (var variables : each.runs()) {
        try {
          answers.add(mapped(engine.evaluateDecision(decision, variables), each.mapping()));
        } catch (RuntimeException failure) {
          answers.add("fails");
        }
      }
    }
    json.writeValue(System.out, answers);
  }

  /** As a business-rule task's `mapDecisionResult` does. */
  static Object mapped(DmnDecisionResult result, String mapping) {
    var single = mapping.startsWith("single") ? result.getSingleResult() : null;
    return switch (mapping) {
      case "singleEntry" -> single == null ? null : single.getSingleEntry();
      case "singleResult" -> single == null ? null : single.getEntryMap();
      case "collectEntries" -> {
        var names = result.stream().flatMap(outputs -> outputs.keySet().stream()).distinct().toList();
        if (names.size() > 1) throw new IllegalStateException("several outputs");
        yield names.isEmpty() ? List.of() : result.collectEntries(names.get(0));
      }
      default -> result.getResultList();
    };
  }
}
