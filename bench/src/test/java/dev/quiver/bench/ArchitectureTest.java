package dev.quiver.bench;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.quiver.PoolStatistics;
import dev.quiver.SettingsException;
import dev.quiver.internal.PoolManager;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.AllocationManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The directions between packages. It lives here because this module sees the core, the pools and tracing at once. */
class ArchitectureTest {
    private static final JavaClasses QUIVER = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("jmh_generated"))
            .importPackages("dev.quiver");

    @ParameterizedTest
    @CsvSource({
        "dev.quiver.spi.., org.apache.arrow.. dev.quiver.internal..",
        "dev.quiver.internal.os.., org.apache.arrow.. dev.quiver.internal dev.quiver.internal.settings dev.quiver.internal.diagnostics dev.quiver.spi.. dev.quiver.ipc.. dev.quiver.column..",
        // The agent loads these once for all copies of Arrow.
        "dev.quiver.internal.pool.., org.apache.arrow.. dev.quiver.internal dev.quiver.internal.settings dev.quiver.internal.diagnostics dev.quiver.internal.arrow..",
        "dev.quiver.pools.internal.heap.., dev.quiver.internal dev.quiver.internal.settings dev.quiver.internal.diagnostics",
        "dev.quiver.pools.internal.arena.., dev.quiver.internal dev.quiver.internal.settings dev.quiver.internal.diagnostics",
        "dev.quiver.internal.., dev.quiver.ipc.. dev.quiver.column.. dev.quiver.pools.. dev.quiver.tracing..",
        "dev.quiver.pools.., org.apache.arrow.. dev.quiver.tracing.. dev.quiver.bench..",
        "dev.quiver.tracing.., dev.quiver.pools.. dev.quiver.bench.. io.netty..",
    })
    void aPackageKeepsOffThoseAboveIt(String lower, String higher) {
        noClasses()
                .that()
                .resideInAPackage(lower)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(higher.split(" "))
                .check(QUIVER);
    }

    /** A feature's package may use any of these, and another feature as long as there is no cycle. */
    @Test
    void theSharedPackagesOfTheLabUseOnlyThoseBelowThem() {
        List<String> packages = List.of("profiler", "report", "measure", "job", "advice", "cli");
        for (int level = 0; level < packages.size(); level++) {
            String[] allowed = packages.stream()
                    .limit(level + 1)
                    .map(name -> "dev.quiver.bench." + name + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(allowed[level])
                    .should()
                    .dependOnClassesThat(resideInAnyPackage("dev.quiver.bench..")
                            .and(resideInAnyPackage(allowed).negate()))
                    .check(QUIVER);
        }
    }

    @Test
    void onlyTheSystemLayerMakesRawMemoryCalls() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.quiver.internal.os..")
                .and()
                .haveNameNotMatching("dev.quiver.bench.run.Exec.*")
                .should()
                .dependOnClassesThat(resideInAnyPackage("com.sun.jna..", "sun.misc.."))
                .orShould()
                .dependOnClassesThat()
                .haveSimpleName("MemoryUtil")
                .check(QUIVER);
    }

    @Test
    void onlyOnePackageReflectsIntoArrow() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.quiver.internal.arrow..",
                        // These reflect into the JDK and into Netty.
                        "dev.quiver.internal.os..",
                        "dev.quiver.pools.netty..",
                        "dev.quiver.pools.internal.netty..")
                .should()
                .callMethodWhere(target(nameMatching("getDeclared.*|setAccessible|privateLookupIn")))
                .check(new ClassFileImporter()
                        .importPaths(Stream.of("src", "pools", "testkit", "tracing", "flight")
                                .map(ArchitectureTest::classesOf)
                                .toList()));
    }

    @Test
    void onlyTheAdapterIsAnAllocationManager() {
        classes()
                .that()
                .areAssignableTo(AllocationManager.class)
                .should()
                .be(PoolManager.class)
                .check(QUIVER);
    }

    @Test
    void onlyTheNettyPoolsNeedNetty() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.quiver.pools.netty..", "dev.quiver.pools.internal.netty..", "dev.quiver.bench..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.netty..")
                .check(QUIVER);
    }

    /** The core's two value types are released in its top package, and every package of it uses them. */
    @ParameterizedTest
    @ValueSource(strings = {"src", "pools", "testkit", "patch", "tracing", "flight", "agent", "bench"})
    void noModuleHasAPackageCycle(String module) {
        JavaClasses classes = new ClassFileImporter().importPath(classesOf(module));
        slices().matching("dev.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(alwaysTrue(), belongToAnyOf(PoolStatistics.class, SettingsException.class))
                .check(classes);
    }

    private static Path classesOf(String module) {
        return Cli.ROOT.resolve(module).resolve("target/classes");
    }
}
