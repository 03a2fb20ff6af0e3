package io.parquetfileset.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A processor on the canvas. */
public record Step(Group group, String id) {
    private String path() {
        return "/processors/" + id;
    }

    private Rest rest() {
        return group.rest();
    }

    /** Changes settings such as {@code properties} or {@code schedulingPeriod}. */
    public Step configure(Map<String, ?> config) {
        rest().update(path(), "", Map.of("component", Map.of("id", id, "config", config)));
        return this;
    }

    public FlowQueue connect(String relationship, Step to) {
        return connect(relationship, to.id(), "PROCESSOR");
    }

    /** A queue in which a relationship's FlowFiles stay. */
    public FlowQueue keep(String relationship) {
        return connect(
                relationship,
                rest().create("/process-groups/" + group.id() + "/funnels", Map.of("position", Map.of("x", 0, "y", 0)))
                        .path("id")
                        .asText(),
                "FUNNEL");
    }

    private FlowQueue connect(String relationship, String to, String kind) {
        return new FlowQueue(
                group,
                rest().create(
                                "/process-groups/" + group.id() + "/connections",
                                Map.of(
                                        "source",
                                        Map.of("id", id, "groupId", group.id(), "type", "PROCESSOR"),
                                        "destination",
                                        Map.of("id", to, "groupId", group.id(), "type", kind),
                                        "selectedRelationships",
                                        List.of(relationship),
                                        "backPressureObjectThreshold",
                                        0,
                                        "backPressureDataSizeThreshold",
                                        "0 B"))
                        .path("id")
                        .asText());
    }

    public Step drop(String... relationships) {
        return configure(Map.of("autoTerminatedRelationships", List.of(relationships)));
    }

    void awaitValid() {
        try {
            Project.await(
                    "a valid processor",
                    Duration.ofSeconds(30),
                    () -> rest().get(path())
                            .at("/component/validationStatus")
                            .asText()
                            .equals("VALID"));
        } catch (IllegalStateException e) {
            throw new IllegalStateException(
                    rest().get(path()).at("/component/name") + " is invalid: "
                            + rest().get(path()).at("/component/validationErrors"),
                    e);
        }
    }

    public Step start() {
        awaitValid();
        return state("RUNNING");
    }

    /** Has a source run exactly once more. NiFi's own Run Once now and then drops the run of a quick processor. */
    public void fire() {
        stop();
        configure(Map.of("schedulingPeriod", "1 day")).start();
    }

    public Step runOnce() {
        awaitValid();
        awaitIdle();
        return state("RUN_ONCE");
    }

    /** Returns when no thread of the processor is left. */
    public void stop() {
        state("STOPPED");
        awaitIdle();
    }

    public void awaitIdle() {
        Project.await("the processor to stop", Duration.ofMinutes(2), () -> {
            JsonNode processor = rest().get(path());
            return processor.at("/component/state").asText().equals("STOPPED")
                    && processor
                                    .at("/status/aggregateSnapshot/activeThreadCount")
                                    .asInt()
                            == 0;
        });
    }

    private Step state(String state) {
        rest().update(path(), "/run-status", Map.of("state", state, "disconnectedNodeAcknowledged", false));
        return this;
    }

    /** Presses Verify, and returns each step's outcome and explanation. */
    public List<String> verify() {
        Map<String, Object> request = Map.of(
                "componentId",
                id,
                "properties",
                rest().get(path()).at("/component/config/properties"),
                "attributes",
                Map.of());
        return rest().ask(path() + "/config/verification-requests", "request", Map.of("request", request))
                .path("results")
                .valueStream()
                .map(result -> result.path("outcome").asText() + " "
                        + result.path("explanation").asText())
                .toList();
    }
}
