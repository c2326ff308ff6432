package dev.quiver.bench.job.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.quiver.bench.Outside;
import dev.quiver.bench.job.data.Dataset;
import dev.quiver.ipc.ArrowFiles;
import java.io.IOException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BuilderTest {
    @ParameterizedTest
    @ValueSource(strings = {"plain.arrow", "nested.arrow", "polars_views.arrow", "polars_categorical.arrow"})
    void aBuiltBatchHasTheValuesOfItsSource(String name) throws IOException {
        try (BufferAllocator allocator = Dataset.plainAllocator();
                ArrowReader reader = ArrowFiles.open(Outside.data("everyday/" + name), allocator);
                VectorSchemaRoot built =
                        VectorSchemaRoot.create(reader.getVectorSchemaRoot().getSchema(), allocator)) {
            assertThat(reader.loadNextBatch()).isTrue();

            Builder.copy(reader.getVectorSchemaRoot(), built);

            assertThat(built.getRowCount()).isPositive();
            assertThat(built.equals(reader.getVectorSchemaRoot())).isTrue();
        }
    }
}
