package io.parquetfileset.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/** A process group on the canvas. Types are named by their simple class names. */
public record Group(Rest rest, String id) {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private String path() {
        return "/process-groups/" + id;
    }

    private Map<String, Object> ofType(String kind, String name) {
        List<JsonNode> found = new ArrayList<>();
        // NiFi loads the NARs in its extensions folder a few seconds after it starts to answer.
        Project.await("the type " + name, PATIENCE, () -> {
            rest.get("/flow/" + kind).elements().next().forEach(type -> {
                if (type.path("type").asText().endsWith("." + name)) {
                    found.add(type);
                }
            });
            return !found.isEmpty();
        });
        return new HashMap<>(Map.of(
                "type",
                found.getFirst().path("type"),
                "bundle",
                found.getFirst().path("bundle"),
                "position",
                Map.of("x", 0, "y", 0)));
    }

    /** Adds and enables a controller service, and returns its identifier. */
    public String service(String type, Map<String, String> properties) {
        Map<String, Object> component = ofType("controller-service-types", type);
        component.put("properties", properties);
        String service = rest.create(path() + "/controller-services", component)
                .path("id")
                .asText();
        enableServices();
        return service;
    }

    public void enableServices() {
        Supplier<JsonNode> services =
                () -> rest.get("/flow" + path() + "/controller-services?includeAncestorGroups=false")
                        .path("controllerServices");
        try {
            Project.await("services to be enabled", PATIENCE, () -> {
                rest.call("PUT", "/flow" + path() + "/controller-services", Map.of("id", id, "state", "ENABLED"));
                return services.get()
                        .valueStream()
                        .allMatch(service ->
                                service.at("/component/state").asText().equals("ENABLED"));
            });
        } catch (IllegalStateException e) {
            throw new IllegalStateException(
                    "Services are not enabled: " + services.get().findValues("validationErrors"), e);
        }
    }

    public Step add(String type, Map<String, String> properties) {
        Map<String, Object> component = ofType("processor-types", type);
        component.put("config", Map.of("properties", properties));
        return new Step(
                this, rest.create(path() + "/processors", component).path("id").asText());
    }

    /** The processor of that name. */
    public Step step(String name) {
        return new Step(this, named("processors", name));
    }

    /** The connection of that name. */
    public FlowQueue queue(String name) {
        return new FlowQueue(this, named("connections", name));
    }

    private String named(String kind, String name) {
        return rest.get(path() + "/" + kind)
                .path(kind)
                .valueStream()
                .filter(each -> each.at("/component/name").asText().equals(name))
                .findFirst()
                .orElseThrow(() -> new NoSuchElementException(name))
                .path("id")
                .asText();
    }

    /** Starts every processor, once all are valid. */
    public void start() {
        enableServices();
        rest.get(path() + "/processors")
                .path("processors")
                .forEach(processor -> new Step(this, processor.path("id").asText()).awaitValid());
        rest.call("PUT", "/flow" + path(), Map.of("id", id, "state", "RUNNING"));
    }

    public void stop() {
        rest.call("PUT", "/flow" + path(), Map.of("id", id, "state", "STOPPED"));
        Project.await(
                "the group to stop",
                PATIENCE,
                () -> rest.get("/flow" + path() + "/status")
                                .at("/processGroupStatus/aggregateSnapshot/activeThreadCount")
                                .asInt()
                        == 0);
    }

    /** Takes the group off the canvas. */
    public void remove() {
        stop();
        clear();
        rest.call("PUT", "/flow" + path() + "/controller-services", Map.of("id", id, "state", "DISABLED"));
        Project.await(
                "services to be disabled",
                PATIENCE,
                () -> rest.get("/flow" + path() + "/controller-services").findValuesAsText("runStatus").stream()
                        .allMatch("DISABLED"::equals));
        rest.call("DELETE", path() + "?version=" + rest.get(path()).at("/revision/version"), null);
    }

    /** Empties every queue. */
    public void clear() {
        rest.ask(path() + "/empty-all-connections-requests", "dropRequest", null);
    }

    /** The messages of the group's bulletins. */
    public List<String> bulletins() {
        return rest.get("/flow/bulletin-board?groupId=" + id).findValuesAsText("message");
    }

    /** Every value in the provenance events of the group's processors. */
    public List<String> provenance() {
        List<String> values = new ArrayList<>();
        for (JsonNode processor : rest.get(path() + "/processors").path("processors")) {
            Map<String, Object> search = Map.of(
                    "maxResults",
                    100,
                    "searchTerms",
                    Map.of("ProcessorID", Map.of("value", processor.path("id").asText())));
            for (JsonNode event : rest.ask("/provenance", "provenance", Map.of("provenance", Map.of("request", search)))
                    .at("/results/provenanceEvents")) {
                event.forEach(value -> values.add(value.isTextual() ? value.asText() : value.toString()));
            }
        }
        return values;
    }
}
