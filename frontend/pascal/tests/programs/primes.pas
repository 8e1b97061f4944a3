program Primes(output);
{ Arrays, loops and var parameters. }
const
  Limit = 50;
  Title = 'Primes up to ';
type
  Row = array[-1..3] of Integer;
var
  composite: array[2..Limit] of Boolean;
  grid: array[1..2, 0..2] of Byte;
  a, b: Row;
  n, m: Integer;

procedure Swap(var x, y: Integer);
var t: Integer;
begin
  t := x; x := y; y := t
end;

procedure Sort(var items: Row);
var i, j: Integer;
begin
  for i := 3 downto 0 do
    for j := -1 to i - 1 do
      if items[j] > items[j + 1] then Swap(items[j], items[j + 1])
end;

(* The array is a copy, so the caller does not see the change. *)
procedure Show(items: Row);
var i: Integer;
begin
  for i := -1 to 3 do Write(items[i]:4);
  WriteLn;
  items[0] := 99
end;

BEGIN
  Write(Title, Limit, ':');
  for n := 2 to Limit do
    if not composite[n] then begin
      Write(' ', n);
      m := n * n;
      while m <= Limit do begin composite[m] := TRUE; m := m + n end
    end;
  WriteLn;

  for n := -1 to 3 do a[n] := (n * 7 + 11) mod 5 * 10 - 15;
  b := a;
  Sort(a);
  Show(a); Show(a); Show(b);

  for n := 1 to 2 do for m := 0 to 2 do grid[n, m] := n * 100 + m;
  WriteLn(grid[2][1], ' ', grid[1, 2]); // it's row-major
  for n := MaxInt - 1 to MaxInt do WriteLn(n);
  for n := 1 to 0 do WriteLn('never');
  n := 0;
  repeat n := n + 3 until n > 10;
  WriteLn('it''s ', n, ', größe')
END.
