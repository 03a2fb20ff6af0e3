package io.parquetfileset;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.Test;

/** {@code -Drewrite.docs} writes docs/properties.md anew. */
class DocumentationTest {
    private static final Path REFERENCE = Path.of("../docs/properties.md");

    private static List<ConfigurableComponent> components() {
        return Stream.of(Processor.class, ControllerService.class)
                .flatMap(kind -> ServiceLoader.load(kind).stream())
                .filter(provider -> provider.type().getName().startsWith("io.parquetfileset"))
                .<ConfigurableComponent>map(ServiceLoader.Provider::get)
                .toList();
    }

    private static String code(String text) {
        return "`" + text + "`";
    }

    private static String prose(String text) {
        return text.replace("*", "\\*").replace("_", "\\_").replace("$", "\\$");
    }

    private static String row(PropertyDescriptor property) {
        List<String> notes = new ArrayList<>(List.of(prose(property.getDescription())));
        if (property.getAllowableValues() != null) {
            property.getAllowableValues()
                    .forEach(
                            value -> notes.add("<br>" + code(value.getValue()) + ": " + prose(value.getDescription())));
        }
        property.getDependencies()
                .forEach(on -> notes.add("<br>Applies when " + on.getPropertyName() + " is "
                        + (on.getDependentValues() == null
                                ? "set"
                                : on.getDependentValues().stream()
                                        .sorted()
                                        .map(DocumentationTest::code)
                                        .collect(joining(" or ")))
                        + "."));
        String marks = (property.isExpressionLanguageSupported() ? " (EL)" : "")
                + (property.isSensitive() ? " (sensitive)" : "");
        return "| %s%s | %s | %s |\n"
                .formatted(
                        property.getName(),
                        marks,
                        property.getDefaultValue() != null
                                ? code(property.getDefaultValue())
                                : property.isRequired() ? "required" : "",
                        String.join(" ", notes));
    }

    @Test
    void thePropertyReferenceIsCurrent() throws IOException {
        StringBuilder page = new StringBuilder(
                "# Properties\n\nGenerated from the components; `./dev test -Drewrite.docs` writes it anew. (EL) marks properties whose expressions are\nevaluated against the incoming FlowFile.\n");
        for (ConfigurableComponent component : components()) {
            Class<?> type = component.getClass();
            page.append("\n## %s\n\n%s\n\n| property | default | |\n|---|---|---|\n"
                    .formatted(
                            type.getSimpleName(),
                            prose(type.getAnnotation(CapabilityDescription.class)
                                    .value())));
            component.getPropertyDescriptors().forEach(property -> page.append(row(property)));
            if (component instanceof Processor processor) {
                page.append("\n| relationship | |\n|---|---|\n");
                // These two add a relationship each.
                Map.of("Invalid Records", "Route", "Report Files", "true")
                        .forEach((name, value) -> processor.onPropertyModified(
                                new PropertyDescriptor.Builder().name(name).build(), null, value));
                processor.getRelationships().stream()
                        .sorted()
                        .forEach(each -> page.append(
                                "| %s | %s |\n".formatted(code(each.getName()), prose(each.getDescription()))));
                page.append("\n| attribute | |\n|---|---|\n");
                Arrays.stream(type.getAnnotation(WritesAttributes.class).value())
                        .forEach(each -> page.append(
                                "| %s | %s |\n".formatted(code(each.attribute()), prose(each.description()))));
            }
        }
        if (Boolean.getBoolean("rewrite.docs")) {
            Files.writeString(REFERENCE, page);
        }
        assertThat(Files.readString(REFERENCE)).isEqualTo(page.toString());
    }

    @Test
    void everyComponentHasTagsAUseCaseAndADetailsPage() {
        assertThat(components()).hasSize(16).allSatisfy(component -> {
            assertThat(component.getClass().getAnnotation(Tags.class).value()).contains("parquet");
            assertThat(component.getClass().getAnnotationsByType(UseCase.class)).isNotEmpty();
            assertThat(getClass().getResource("/docs/" + component.getClass().getName() + "/additionalDetails.md"))
                    .isNotNull();
        });
    }

    @Test
    void everyPropertyAndAllowableValueHasADescription() {
        assertThat(components().stream().flatMap(component -> component.getPropertyDescriptors().stream()))
                .allSatisfy(property -> {
                    assertThat(property.getDescription()).as(property.getName()).isNotBlank();
                    assertThat(requireNonNullElse(property.getAllowableValues(), List.<AllowableValue>of()))
                            .as(property.getName())
                            .allMatch(value -> value.getDescription() != null);
                });
    }

    /** NiFi's dialog shows nine without scrolling. */
    @Test
    void theFirstNinePropertiesSayWhereTheFilesAre() {
        assertThat(components().stream().filter(Processor.class::isInstance))
                .allSatisfy(processor -> assertThat(processor.getPropertyDescriptors().stream()
                                .filter(property -> property.getDependencies().stream()
                                        .allMatch(on -> on.getDependentValues() != null
                                                && on.getDependentValues()
                                                        .contains(processor
                                                                .getPropertyDescriptor(on.getPropertyName())
                                                                .getDefaultValue())))
                                .limit(9)
                                .map(PropertyDescriptor::getName))
                        .startsWith("Directory")
                        .contains("Storage Credentials", "Catalog"));
    }
}
