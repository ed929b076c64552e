//! Applies a JScop file to a model. Parameters, arrays, statements and accesses match by position.
//!
//! The accesses come first, so a schedule is judged by the dependences of the edited program.

use std::fmt;

use lapidary_ir::{Context, Type};
use lapidary_isl::{Ctx, Dim, Map, MultiUnionPwAff, PwAff, Schedule, Set, Space, UnionMap, Val};
use serde_json::Value;

use super::{BUDGET, Refusal};
use crate::dependences::Dependences;
use crate::model::{
    Access, Array, ArrayId, Node, Parameter, Scop, Statement, Storage, subscripts, type_text,
};

use crate::{ScopContext, ScopUnit};

/// The most dimensions of a schedule or a new array.
const MOST_DIMENSIONS: usize = 64;

/// The most arrays that a file may add.
const MOST_NEW_ARRAYS: usize = 256;

/// The most brackets that may be open at once in a set or a map. isl's parser recurses on them.
const DEEPEST_NESTING: usize = 64;

/// The most commas in a set or a map. Each may be a dimension, and isl's parser takes their cube.
const MOST_COMMAS: usize = 256;

/// The longest text of a set or a map.
const LONGEST_TEXT: usize = 20_000;

type Result<T> = std::result::Result<T, Refusal>;

/// A value of the file, with the way to it.
struct Field<'a> {
    value: &'a Value,
    path: String,
}

impl<'a> Field<'a> {
    fn refuse<T>(&self, problem: impl fmt::Display) -> Result<T> {
        let place = if self.path.is_empty() { "the file" } else { &self.path };
        Err(Refusal::Invalid(format!("{place}: {problem}")))
    }

    fn get(&self, key: &str) -> Result<Self> {
        let Some(object) = self.value.as_object() else { return self.refuse("expected an object") };
        let path =
            if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) };
        let field = Self { value: object.get(key).unwrap_or(&Value::Null), path };
        if field.value.is_null() { field.refuse("this field is missing") } else { Ok(field) }
    }

    fn text(&self) -> Result<&'a str> {
        self.value.as_str().map_or_else(|| self.refuse("expected a string"), |it| Ok(it.trim()))
    }

    fn items(&self) -> Result<Vec<Self>> {
        let Some(items) = self.value.as_array() else { return self.refuse("expected a list") };
        let item = |(at, value)| Self { value, path: format!("{}[{at}]", self.path) };
        Ok(items.iter().enumerate().map(item).collect())
    }

    fn exactly(&self, count: usize) -> Result<Vec<Self>> {
        match self.items()? {
            items if items.len() == count => Ok(items),
            items => self
                .refuse(format_args!("it has {} entries, but the model has {count}", items.len())),
        }
    }

    /// Parses the text with `parse`, which fails for what is no `kind`.
    fn parse<T>(
        &self,
        scop: &Scop,
        kind: &str,
        parse: fn(&Ctx, &str) -> lapidary_isl::Result<T>,
    ) -> Result<T> {
        let text = self.text()?;
        let depths = text.chars().scan(0usize, |depth, it| {
            *depth = (*depth + usize::from("([{".contains(it)))
                .saturating_sub(")]}".contains(it).into());
            Some(*depth)
        });
        let excess = [
            (text.len(), LONGEST_TEXT, "bytes"),
            (depths.max().unwrap_or(0), DEEPEST_NESTING, "levels of brackets"),
            (text.matches(',').count(), MOST_COMMAS, "commas"),
        ];
        if let Some((_, most, what)) = excess.iter().find(|(count, most, _)| count > most) {
            return self.refuse(format_args!("this {kind} is too large: over {most} {what}"));
        }
        // isl would stop at the first closing brace, and never see what follows.
        let is_whole = text.find('}').is_some_and(|end| end + 1 == text.len());
        match scop.isl.attempt(|| parse(&scop.isl, text)) {
            Ok(parsed) if is_whole => Ok(parsed),
            Err(lapidary_isl::Error::Budget) => Err(Refusal::Budget),
            _ => self.refuse(format_args!(
                "'{text}' is not one {kind} in isl's notation, with its parameters declared"
            )),
        }
    }
}

/// The model as the file has it, and how many of its accesses are new.
pub(super) fn read(unit: &ScopUnit, cx: &ScopContext, file: &Value) -> Result<(Scop, usize)> {
    let (file, mut scop) = (Field { value: file, path: String::new() }, unit.scop().clone());
    let parameters = read_context(&mut scop, &file.get("context")?)?;
    let statements = file.get("statements")?.exactly(scop.statements.len())?;
    if file.value.get("arrays").is_some() {
        read_arrays(&mut scop, cx.ir(), &file.get("arrays")?)?;
    }
    let mut changed = 0;
    for (at, entry) in statements.iter().enumerate() {
        let mut statement = scop.statements[at].clone();
        let reads: Vec<_> = statement.reads().map(|read| read.0).collect();
        let entries = entry.get("accesses")?.exactly(reads.len() + 1)?;
        // The write comes first, since it says in which instances the reads are needed.
        let nodes = reads.into_iter().map(Some).chain([None]);
        for (entry, node) in entries.iter().zip(nodes.collect::<Vec<_>>()).rev() {
            let kind = if node.is_some() { "read" } else { "write" };
            if entry.value.get("kind").is_some() && entry.get("kind")?.text()? != kind {
                return entry
                    .get("kind")?
                    .refuse(format_args!("in the model this access is a {kind}"));
            }
            let field = entry.get("relation")?;
            let relation = read_map(&scop, &field, &parameters, &statement)?;
            if node.is_none() && !scop.rules_out(&statement.domain.subtract(&relation.domain()))? {
                if statement.has_effects(&unit.body, cx.symbols()) {
                    return field
                        .refuse("this write cannot be partial, as its statement may set errno");
                }
                (statement.domain, changed) = (relation.domain().coalesce(), changed + 1);
            }
            let old = match node.map(|id| &statement.nodes[id]) {
                Some(Node::Read(access)) => access,
                _ => &statement.write,
            };
            if let Some(new) = read_access(&scop, cx.ir(), &field, &relation, &statement, old)? {
                match node {
                    Some(id) => statement.nodes[id] = Node::Read(new),
                    None => statement.write = new,
                }
                changed += 1;
            }
        }
        scop.statements[at] = statement;
    }
    let fields = statements.iter().map(|it| it.get("schedule")).collect::<Result<Vec<_>>>()?;
    let dependences = Dependences::of(&scop, &unit.body, cx.symbols())?;
    scop.schedule = Some(schedule_of(&scop, &dependences, &fields, &parameters)?);
    Ok((scop, changed))
}

/// The schedule that has one of these maps for each statement.
pub(crate) fn read_schedule(unit: &ScopUnit, cx: &ScopContext, times: &[&str]) -> Result<Schedule> {
    let (scop, dependences, list) = (unit.scop(), unit.dependences(cx)?, Value::from(times));
    let fields = Field { value: &list, path: "times".to_owned() }.exactly(scop.statements.len())?;
    scop.isl.within(BUDGET, || schedule_of(scop, &dependences, &fields, &scop.context.get_space()))
}

/// Narrows the context, and gives the parameters as the file names them.
fn read_context(scop: &mut Scop, field: &Field) -> Result<Space> {
    let set = field.parse(scop, "set", |isl, text| Set::read_from_str(isl, text).checked())?;
    let (space, count) = (set.get_space(), scop.parameters.len());
    if !space.is_params()? {
        return field.refuse("expected a set of parameters alone, as in '[n] -> { : n > 0 }'");
    }
    if space.dim(Dim::Param)? != count {
        return field.refuse(format_args!(
            "it has {} parameters, but the model has {count}",
            space.dim(Dim::Param)?
        ));
    }
    let rename =
        |set: Set, (at, it): (usize, &Parameter)| set.set_dim_name(Dim::Param, at, &it.name);
    let set = scop.parameters.iter().enumerate().fold(set, rename);
    if !scop.context.is_subset(&set)? {
        scop.context = scop.context.intersect(&set).coalesce();
        if scop.context.is_empty()? {
            return field.refuse("no values of the parameters satisfy it");
        }
    }
    Ok(space)
}

fn read_arrays(scop: &mut Scop, cx: &Context, field: &Field) -> Result<()> {
    let known: Vec<Array> = scop.arrays.iter().filter(|it| !it.is_scalar()).cloned().collect();
    let entries = field.items()?;
    if entries.len() < known.len() {
        field.exactly(known.len())?;
    } else if entries.len() - known.len() > MOST_NEW_ARRAYS {
        return field.refuse(format_args!("it adds more than {MOST_NEW_ARRAYS} arrays"));
    }
    for (at, entry) in entries.iter().enumerate() {
        let (name, ty, sizes) = (entry.get("name")?, entry.get("type")?, entry.get("sizes")?);
        let size_text = |it: &Field| {
            if it.value.is_number() {
                Ok(it.value.to_string())
            } else {
                it.text().map(str::to_owned)
            }
        };
        if let Some(array) = known.get(at) {
            let mut pairs = vec![(name, array.name.clone()), (ty, type_text(cx, array.element))];
            pairs.extend(sizes.exactly(array.rank())?.into_iter().zip(array.size_texts()));
            for (field, expected) in pairs {
                // Polly writes a size as LLVM writes a value.
                if size_text(&field)?.trim_start_matches('%') != expected {
                    return field.refuse(format_args!(
                        "the model has '{expected}' here; only new arrays, at the end, can differ"
                    ));
                }
            }
            continue;
        }
        let text = name.text()?;
        let is_word = text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        if !is_word || text.chars().next().is_none_or(|it| it.is_ascii_digit()) {
            return name.refuse("expected a C identifier");
        }
        if scop.arrays.iter().any(|it| it.name == text) {
            return name.refuse(format_args!("there is an array '{text}' already"));
        }
        let usual =
            [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64, Type::PTR];
        let (mut types, wanted) =
            (scop.arrays.iter().map(|it| it.element).chain(usual), ty.text()?);
        let Some(element) = types.find(|&it| type_text(cx, it) == wanted) else {
            return ty.refuse(format_args!("'{wanted}' is no type of an element"));
        };
        let everywhere = Set::universe(&scop.context.get_space());
        let size = |field: &Field| match size_text(field)?.parse::<u32>() {
            Ok(size @ 1..) => {
                Ok(Some(PwAff::val_on_domain(&everywhere, &Val::int(&scop.isl, size.into()))))
            }
            _ => field.refuse("the size of a new array is a positive number"),
        };
        let items = sizes.items()?;
        if items.len() > MOST_DIMENSIONS {
            return sizes.refuse(format_args!("it has more than {MOST_DIMENSIONS} dimensions"));
        }
        let sizes = items.iter().map(size).collect::<Result<_>>()?;
        scop.arrays.push(Array {
            name: text.to_owned(),
            element,
            sizes,
            storage: Storage::Temporary,
        });
    }
    Ok(())
}

/// A function of a statement's instances, in the model's names.
fn read_map(scop: &Scop, field: &Field, parameters: &Space, statement: &Statement) -> Result<Map> {
    let map = field.parse(scop, "map", |isl, text| Map::read_from_str(isl, text).checked())?;
    let (map, space) = (map.align_params(parameters), map.get_space());
    if map.dim(Dim::Param)? > scop.parameters.len() {
        let name = map.get_dim_name(Dim::Param, scop.parameters.len()).unwrap_or_default();
        return field.refuse(format_args!("the context has no parameter '{name}'"));
    }
    if space.is_params()?
        || space.is_set()?
        || space.domain().is_wrapping()?
        || space.range().is_wrapping()?
    {
        return field.refuse("expected a map from one tuple to another");
    }
    if map.dim(Dim::In)? != statement.depth() {
        let (name, depth) = (&statement.name, statement.depth());
        return field.refuse(format_args!(
            "it takes {} counters, but {name} has {depth}",
            map.dim(Dim::In)?
        ));
    }
    let rename =
        |map: Map, (at, it): (usize, &Parameter)| map.set_dim_name(Dim::Param, at, &it.name);
    let map = scop
        .parameters
        .iter()
        .enumerate()
        .fold(map, rename)
        .set_tuple_name(Dim::In, &statement.name);
    let map = map.intersect_domain(&statement.domain);
    if !map.is_single_valued()? {
        return field.refuse(format_args!(
            "it gives an instance of {} more than one value",
            statement.name
        ));
    }
    Ok(map)
}

fn require_total(scop: &Scop, field: &Field, map: &Map, statement: &Statement) -> Result<()> {
    let missed = statement.domain.subtract(&map.domain());
    if scop.rules_out(&missed)? {
        return Ok(());
    }
    field.refuse(format_args!(
        "it leaves out the instances {}",
        missed.gist_params(&scop.context).coalesce()
    ))
}

/// The access that a relation stands for, unless that is `old`.
fn read_access(
    scop: &Scop,
    cx: &Context,
    field: &Field,
    relation: &Map,
    statement: &Statement,
    old: &Access,
) -> Result<Option<Access>> {
    let name = relation.get_tuple_name(Dim::Out).unwrap_or_default();
    let Some(id) = scop.arrays.iter().position(|it| it.name == name).map(ArrayId) else {
        return field.refuse(format_args!("there is no array '{name}'"));
    };
    let (array, rank) = (&scop[id], relation.dim(Dim::Out)?);
    if rank != array.rank() {
        return field.refuse(format_args!(
            "it has {rank} subscripts, but {name} has {} dimensions",
            array.rank()
        ));
    }
    if array.element != scop[old.array].element {
        let [new, old] = [array.element, scop[old.array].element].map(|it| type_text(cx, it));
        return field.refuse(format_args!("{name} holds {new}, but this access is to {old}"));
    }
    require_total(scop, field, relation, statement)?;
    if id == old.array && relation.is_subset(&statement.relation(scop, old))? {
        return Ok(None);
    }
    let subscripts = subscripts(relation)?;
    // Beyond a row, two elements would be one, and the dependences would not know.
    let is_temporary = matches!(array.storage, Storage::Temporary);
    for (at, size) in array.sizes.iter().enumerate().skip(usize::from(!is_temporary)) {
        let Some(size) = size else { continue };
        let size = size.insert_domain(&statement.domain.get_space());
        let inside = subscripts[at].nonneg_set().intersect(&subscripts[at].lt_set(&size));
        let outside = statement.domain.subtract(&inside);
        if !scop.rules_out(&outside)? {
            let outside = outside.gist_params(&scop.context).coalesce();
            return field.refuse(format_args!(
                "subscript {at} is outside {name} for {outside}; the context can rule that out"
            ));
        }
    }
    Ok(Some(Access { array: id, subscripts }))
}

fn schedule_of(
    scop: &Scop,
    dependences: &Dependences,
    fields: &[Field],
    parameters: &Space,
) -> Result<Schedule> {
    let (mut times, mut rank) = (Vec::new(), 0);
    for (field, statement) in fields.iter().zip(&scop.statements) {
        let time = read_map(scop, field, parameters, statement)?.reset_tuple_id(Dim::Out);
        require_total(scop, field, &time, statement)?;
        rank = rank.max(time.dim(Dim::Out)?);
        if rank > MOST_DIMENSIONS {
            return field.refuse(format_args!("it has more than {MOST_DIMENSIONS} dimensions"));
        }
        times.push(time);
    }
    for time in &mut times {
        let pad = |time: Map, at| time.add_dims(Dim::Out, 1).fix_si(Dim::Out, at, 0);
        *time = (time.dim(Dim::Out)?..rank).fold(time.clone(), pad);
    }
    if let Some((broken, pairs)) = dependences.broken_by(scop, &times)? {
        let (source, sink) =
            (&scop.statements[broken.source].name, &scop.statements[broken.sink].name);
        let (kind, array) = (broken.kind, broken.medium(scop));
        return fields[broken.sink].refuse(format_args!(
            "it breaks the {kind} dependence on {array} from {source} to {sink}: {pairs}"
        ));
    }
    let nothing = UnionMap::empty(&scop.context.get_space());
    let all = times.iter().fold(nothing, |all, it| all.union(&UnionMap::from_map(it)));
    let unordered = Schedule::from_domain(&all.domain());
    if rank == 0 || all.is_empty()? {
        return Ok(unordered);
    }
    let plain = all.gist_domain(&all.domain());
    Ok(unordered.insert_partial_schedule(&MultiUnionPwAff::from_union_map(&plain)).checked()?)
}
