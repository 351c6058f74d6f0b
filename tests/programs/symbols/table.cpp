// Members whose sizes DWARF does not state.
struct Table {
    struct Cell {
        int value;
        int get() const;
    };
    char names[2][4];
    Cell cells[2];
    int Table::*columns[3];
    void (Table::*action)();
};

int Table::Cell::get() const { return value; }

Table table;

int main(int count, char **) {
    int(*rows)[count] = nullptr;
    char note[24] = "";
    return rows != nullptr || note[0];
}
