package io.parquetfileset;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import io.parquetfileset.processors.FileSetProcessor;
import io.parquetfileset.run.Progress;
import io.parquetfileset.run.Run;
import io.parquetfileset.run.Schedule;
import io.parquetfileset.scan.Plan;
import java.util.List;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final List<String> LAYERS = List.of(
            "schema",
            "tasks",
            "rows",
            "pattern",
            "filter",
            "storage",
            "parquet",
            "table",
            "catalog",
            "scan",
            "run",
            "sort",
            "lake",
            "write",
            "text",
            "record",
            "services",
            "processors");
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.parquetfileset");

    private static String[] packages(List<String> names) {
        return names.stream().map(name -> "io.parquetfileset." + name + "..").toArray(String[]::new);
    }

    @Test
    void eachPackageDependsOnlyOnThoseBeforeIt() {
        noClasses().should().resideOutsideOfPackages(packages(LAYERS)).check(PRODUCT);
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(0, i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(i, LAYERS.size())))
                    .check(PRODUCT);
        }
    }

    @Test
    void aStoreIsKnownOnlyWithinStorage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.parquetfileset.storage..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.parquetfileset.storage.*..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheAdaptersKnowNiFi() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("record", "services", "processors")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.nifi..")
                .check(PRODUCT);
    }

    @Test
    void onlySchemasGoThroughAvro() {
        noClasses()
                .that()
                .haveNameNotMatching(".*AvroSchemas.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.avro..")
                .check(PRODUCT);
    }

    @Test
    void processorsHaveOneBaseClassAndHoldNoRun() {
        classes()
                .that()
                .areAssignableTo(Processor.class)
                .and()
                .doNotHaveModifier(JavaModifier.ABSTRACT)
                .should(ArchCondition.from(DescribedPredicate.describe(
                        "extend FileSetProcessor directly",
                        type -> type.getRawSuperclass().orElseThrow().isEquivalentTo(FileSetProcessor.class))))
                .check(PRODUCT);
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage("..processors..")
                .should()
                .haveRawType(JavaClass.Predicates.belongToAnyOf(Run.class, Progress.class, Schedule.class, Plan.class))
                .check(PRODUCT);
    }
}
